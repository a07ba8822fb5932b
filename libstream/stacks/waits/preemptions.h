// There are two clues to the stack of a preemption that was not seen. A thread that is stopped from
// outside is where the clock samples it. One that gives way to a thread that it has woken is in a
// system call, which the clock hardly ever catches, so only a preemption that was seen shows it.
//
// The kernel samples the switches of a whole CPU, so on a busy one it may see a single preemption
// of a thread in a second. That one alone is not enough to overrule the clock.
#pragma once

#include "stacks/waits/ledger.h"
#include "stacks/waits/sightings.h"
#include "stacks/waits/sources.h"

namespace perfpipe::waits {

// One thread's preemptions.
class Preemptions {
 public:
  Preemptions(const Sources& sources, const sites::SiteTable& sites, const Ledger& ledger)
      : sources_(sources), sites_(sites), ledger_(ledger) {}

  void add_seen(Sighting sighting);
  // `guess` is where the samples around them put the thread. It may begin with an unknown frame.
  void add_unseen(Spans spans, const Stack& guess);
  // This charges the unseen ones that began before `time`.
  void settle_before(u64 time);

 private:
  struct Unseen {
    Spans spans;
    Stack guess;
  };

  const Stack& stack_for(Span span, const Stack& guess) const;
  bool fills_in(const Sighting& sighting, const Stack& guess) const;

  const Sources& sources_;
  const sites::SiteTable& sites_;
  const Ledger& ledger_;
  Sightings seen_;
  std::vector<Unseen> unseen_;
};

}  // namespace perfpipe::waits
