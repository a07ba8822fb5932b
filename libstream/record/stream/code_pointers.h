#pragma once

#include "process/address_space.h"

namespace perfpipe::recorder {

// Tells which words of one stack copy point into code. Nearly all others lie below the first map,
// above the last, or in the one wide gap that holds the heap, and cost no search of the maps.
class CodePointers {
 public:
  CodePointers(const process::AddressSpace& code, bool is_arm64);

  bool includes(u64 word) { return is_arm64_ ? is_signed_code(word) : is_code(word); }

 private:
  bool is_code(u64 word) {
    // One branch is guessed right far more often than two would be.
    const bool is_outside = word - lowest_ > span_;
    const bool is_in_gap = word - gap_start_ < gap_size_;
    return !(is_outside | is_in_gap) && search(word);  // NOLINT(*-implicit-bool-conversion)
  }
  bool is_signed_code(u64 word);
  bool search(u64 word);

  const process::AddressSpace& code_;
  bool is_arm64_;
  Address lowest_ = 0;
  u64 span_ = 0;
  Address gap_start_ = 0;  // of the widest that a search has met
  u64 gap_size_ = 0;
};

}  // namespace perfpipe::recorder
