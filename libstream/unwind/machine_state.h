#pragma once

#include <array>
#include <optional>

#include "base/types.h"

namespace perfpipe::unwind {

// The registers of one frame, by DWARF number, as far as they are known.
class RegisterFile {
 public:
  static constexpr size_t kCount = 33;

  std::optional<u64> get(u64 reg) const {
    return reg < kCount && (known_ >> reg & 1) != 0 ? std::optional(values_[reg]) : std::nullopt;
  }

  void set(u64 reg, std::optional<u64> value) {
    if (reg >= kCount) return;
    values_[reg] = value.value_or(0);
    known_ = (known_ & ~(u64{1} << reg)) | u64{value.has_value()} << reg;
  }

 private:
  std::array<u64, kCount> values_;
  u64 known_ = 0;
};

// The part of a thread's stack that was copied into a sample, read in place.
struct StackCopy {
  Address start = 0;
  Bytes bytes;

  std::optional<u64> word_at(Address address) const {
    const u64 offset = address - start;
    if (offset >= bytes.size() || bytes.size() - offset < sizeof(u64)) return std::nullopt;
    return load<u64>(bytes.data() + offset);
  }
};

}  // namespace perfpipe::unwind
