// The stack of a short wait is seen only by chance. A wait that was seen therefore stands for the
// unseen ones around it, as a sample on a CPU does for its period.
//
// It must be of about the same length, too. Otherwise a thread that waits briefly in one place and
// then at length in another, where it is always seen, would have both charged to the second.
#pragma once

#include "stacks/waits/spans.h"
#include "stacks/waits/stack.h"

namespace perfpipe::waits {

// An unseen wait that is longer than this gets the stack of no other.
inline constexpr u64 kLongWait = 32 * kMillisecond;

// Waits of about the same length have the same rank.
int rank_of(u64 length);

struct Sighting {
  u64 time = 0;
  u64 length = 0;
  Stack stack;
  Stack before = {};  // the known stack before that of a preemption
  int rank = rank_of(length);
};

// The recent waits of one thread whose stacks were seen.
class Sightings {
 public:
  // A stack stands for no wait that is further from it than this.
  static constexpr u64 kReach = kSecond;

  // Sightings must come in time order.
  void add(Sighting sighting) { seen_.push_back(std::move(sighting)); }
  // This drops those that can stand for no wait from `time` on.
  void forget_before(u64 time);

  // This finds the one that is most like a wait, in time and in length, if any is within reach.
  const Sighting* nearest(u64 time, int rank) const;
  // Whether its stack was also seen on the other side of `time`.
  bool recurs_across(const Sighting& sighting, u64 time) const;

 private:
  std::vector<Sighting> seen_;
};

}  // namespace perfpipe::waits
