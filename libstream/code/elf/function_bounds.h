#pragma once

#include <optional>

#include "code/elf/file.h"

namespace perfpipe::elf {

// .eh_frame_hdr survives stripping, so it tells where functions start and end without symbols.
class FunctionBounds {
 public:
  explicit FunctionBounds(const File& file);

  std::optional<u64> next_start(u64 address) const;
  // A function must start at exactly `start`.
  std::optional<u64> end_of(u64 start) const;

 private:
  size_t count_up_to(u64 address) const;
  u64 address_in(size_t entry, size_t column) const;

  const File& file_;
  u64 base_ = 0;
  Bytes table_;  // sorted pairs of distances from base_: to a function, and to its FDE
};

}  // namespace perfpipe::elf
