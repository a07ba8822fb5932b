#pragma once

#include <utility>

#include "profile/stack_table.h"

namespace perfpipe::annotate {

// These sum the samples of a routine, a line or an instruction.
struct Shares {
  profile::Weight self;     // it was running
  profile::Weight beneath;  // something that it had called was
  profile::Weight total;    // either; in a recursion this is less than their sum
  u64 samples = 0;          // those of `self`

  // Stacks must come one after another, since each counts once however often it passes here.
  void add(const profile::StackTable& stacks, u32 row, bool is_innermost) {
    const profile::Weight weight = stacks.weight(row);
    if (std::exchange(last_row_, row) != row) total += weight;
    if (is_innermost) {
      self += weight;
      samples += stacks.samples(row);
    } else if (std::exchange(last_calling_row_, row) != row) {
      beneath += weight;
    }
  }

 private:
  u32 last_row_ = ~u32{0};
  u32 last_calling_row_ = ~u32{0};
};

}  // namespace perfpipe::annotate
