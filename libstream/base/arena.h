#pragma once

#include <memory>
#include <memory_resource>
#include <span>

#include "base/types.h"

namespace perfpipe {

// Holds many short sequences side by side, where they share cache lines. They never move.
class Arena {
 public:
  template <class T>
  std::span<const T> copy(std::span<const T> elements) {
    static_assert(std::is_trivially_destructible_v<T>);
    auto* start = static_cast<T*>(memory_->allocate(elements.size_bytes(), alignof(T)));
    return {start, std::uninitialized_copy(elements.begin(), elements.end(), start)};
  }

  Bytes copy(Bytes bytes, size_t alignment = 1) {
    auto* start = static_cast<char*>(memory_->allocate(bytes.size(), alignment));
    return {start, bytes.copy(start, bytes.size())};
  }

 private:
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

}  // namespace perfpipe
