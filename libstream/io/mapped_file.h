#pragma once

#include <utility>

#include "base/fd.h"

namespace perfpipe::io {

// A whole regular file, mapped read-only. It outlives the descriptor.
class MappedFile {
 public:
  // The kernel maps this much at each fault.
  static constexpr u64 kFaultAround = u64{64} << 10;

  MappedFile() = default;
  explicit MappedFile(const Fd& file);
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  Bytes bytes() const { return bytes_; }

  // Takes a part out of resident memory. It stays readable, at the price of a page fault.
  void evict(u64 offset, u64 size) const;

 private:
  Bytes bytes_;
};

}  // namespace perfpipe::io
