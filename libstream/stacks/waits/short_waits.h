// The recorder looks at blocked threads at a fixed rate, so the longer a wait is, the likelier it
// is to be seen. The short ones that were missed are held here until the nearest sighting is known.
#pragma once

#include <map>

#include "stacks/waits/ledger.h"
#include "stacks/waits/sightings.h"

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
  // Waits must come in time order.
  void add(Wait wait, const Ledger& ledger);
  // This charges the unseen waits that began before `time` to the best stacks that there are.
  void settle_before(u64 time, const Ledger& ledger);

 private:
  Sightings seen_;
  std::map<std::pair<int, WaitState>, Spans> unseen_;  // by the rank of their length
};

}  // namespace perfpipe::waits
