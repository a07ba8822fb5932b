// The recorder looks at waiting threads at a fixed rate, so it sees the stack of a short wait only
// by chance, and the longer the wait the likelier. A wait that it saw therefore stands for the
// unseen ones around it, as a sample on a CPU does for its period.
//
// It must be of about the same length, too. Otherwise a thread that waits briefly in one place and
// then at length in another, where it is always seen, would have both charged to the second.
#pragma once

#include <map>

#include "stacks/waits/ledger.h"

namespace perfpipe::waits {

// A wait, or the part of one that has not been charged yet.
struct Wait {
  Span span;
  u64 exposure = 0;  // for how long the whole wait could be seen, which ends as the thread is woken
  u64 runnable = 0;  // this much at the end of the span was spent waiting for a CPU
  Stack stack;

  Span part(WaitState state) const {
    const u64 blocked = span.length - runnable;
    return state == WaitState::kBlocked ? Span{span.time, blocked}
                                        : Span{span.time + blocked, runnable};
  }
  void charge_to(const Ledger& ledger) const;
};

// One thread's short waits.
class ShortWaits {
 public:
  // A stack stands for no wait that is further from it than this.
  static constexpr u64 kReach = kSecond;

  // Waits must come in time order.
  void add(Wait wait, const Ledger& ledger);
  // This charges the unseen waits that began before `time` to the best stacks that there are.
  void settle_before(u64 time, const Ledger& ledger);
  bool has_stack_for(const Wait& wait) const;

 private:
  struct Sighting {
    u64 time;
    u64 length;
    int rank;
    Stack stack;
  };

  const Stack* stack_for(u64 time, int rank) const;

  std::vector<Sighting> seen_;
  std::map<std::pair<int, WaitState>, Spans> unseen_;  // by the rank of their length
};

}  // namespace perfpipe::waits
