#pragma once

#include <functional>

#include "profile/stack_table.h"

namespace perfpipe::profile {

// This is a sample on its way into a profile, for views that need more than sums. A wait that
// --time cuts comes in pieces, of which the first has the count.
struct Admitted {
  enum Flaw : u8 { kCut = 1, kGapped = 2, kUnnamed = 4 };

  // Only the end of the input shows which event is wanted. So a view keeps its sums apart by this
  // small number, and then uses those that Profile::parts lists.
  u32 part = 0;
  Stack stack = {};  // lasts for the call
  Weight weight = {};
  u64 count = 0;  // 0 for folded input
  std::optional<u64> time = {};
  u64 duration = 0;  // only a wait has one
  u64 start = 0;     // the time that is +0; see AggregatorOptions::needs_start
  i32 pid = -1;
  i32 tid = -1;
  std::string_view comm = {};  // lasts for the call
  u8 flaws = 0;

  // The result is the part of a wait that lies between two times within it.
  Admitted piece(u64 from, u64 to, bool is_first) const {
    Admitted piece = *this;
    piece.time = from;
    piece.duration = to - from;
    if (!is_first) piece.count = 0;
    // Where samples are counted rather than timed, the first piece stands for the wait.
    piece.weight = weight == Weight(duration) ? Weight(to - from) : is_first ? weight : Weight();
    return piece;
  }
};

// Samples may come out of time order, and as late as Aggregator::take_one.
using Observer = std::function<void(const Admitted&)>;

}  // namespace perfpipe::profile
