#include "record/stream/code_pointers.h"

#include <algorithm>

#include "stacks/unwind/aarch64/aarch64.h"

namespace perfpipe::recorder {

CodePointers::CodePointers(const process::AddressSpace& code, bool is_arm64)
    : code_(code), is_arm64_(is_arm64) {
  if (code.by_end().empty()) return;
  lowest_ = code.by_end().begin()->second.start;
  span_ = code.by_end().rbegin()->first - lowest_;
}

// On arm64 the upper bits of a return address may hold its signature.
bool CodePointers::is_signed_code(u64 word) {
  using unwind::Aarch64;
  return word % 4 == 0 && std::ranges::any_of(Aarch64::kAddressBits, [&](int bits) {
           return is_code(Aarch64::clean(word, bits));
         });
}

bool CodePointers::search(u64 word) {
  constexpr u64 kPageSize = 4096;
  if (word < kPageSize) return false;
  // The end of a map counts, since a call can be its last instruction.
  const auto next = code_.by_end().lower_bound(word);
  if (next == code_.by_end().end()) return false;
  if (word >= next->second.start) return true;
  // The word is not below the first map, so another comes before this one.
  const Address gap_start = std::prev(next)->first + 1;
  if (next->second.start - gap_start > gap_size_) {
    gap_start_ = gap_start;
    gap_size_ = next->second.start - gap_start;
  }
  return false;
}

}  // namespace perfpipe::recorder
