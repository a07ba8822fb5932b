#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "base/cfi_row.h"

namespace perfpipe::unwind {

// The registers of one frame, by DWARF number, as far as they are known.
class RegisterFile {
 public:
  static constexpr size_t kCount = CfiRow::kRegisterCount;

  bool knows(u64 reg) const { return reg < kCount && known_[reg]; }
  // Only for a register that is known.
  u64 operator[](u64 reg) const { return values_[reg]; }
  std::optional<u64> get(u64 reg) const {
    return knows(reg) ? std::optional(values_[reg]) : std::nullopt;
  }

  void set(u8 reg, u64 value) {
    values_[reg] = value;
    known_[reg] = true;
  }
  void forget(u8 reg) { known_[reg] = false; }
  void set(u8 reg, std::optional<u64> value) { value ? set(reg, *value) : forget(reg); }

 private:
  std::array<u64, kCount> values_;
  std::array<bool, kCount> known_{};
};

// The part of a thread's stack that was copied into a sample, read in place.
struct StackCopy {
  Address start = 0;
  Bytes bytes;
  size_t prefetched = 0;

  // A copy is read once, from cold memory, and each word read tells where the next is.
  void prefetch_above(Address address) {
    constexpr size_t kLineSize = 64;
    constexpr size_t kDistance = 2048;
    const size_t end = std::min(address - start + kDistance, bytes.size());
    for (; prefetched < end; prefetched += kLineSize) __builtin_prefetch(&bytes[prefetched]);
  }

  bool has_word_at(Address address) const {
    return bytes.size() >= sizeof(u64) && address - start <= bytes.size() - sizeof(u64);
  }
  // Only for a word that it has.
  u64 operator[](Address address) const { return load<u64>(bytes.data() + (address - start)); }
  std::optional<u64> word_at(Address address) const {
    return has_word_at(address) ? std::optional((*this)[address]) : std::nullopt;
  }
};

}  // namespace perfpipe::unwind
