// A thread is busy while it runs, and while it has been preempted in the midst of that. The switch
// records say exactly for how long, and this finds the stacks.
//
// A sample of the clock stands for the time on a CPU since the one before. But an ordinary user
// gets no samples in the kernel, so a gap that is too long is no sample's. It goes under an unknown
// frame.
#pragma once

#include "stacks/sites/site.h"
#include "stacks/waits/ledger.h"
#include "stacks/waits/sources.h"

namespace perfpipe::waits {

class BusyTime {
 public:
  BusyTime(const Sources& sources, const sites::SiteTable& sites, const Ledger& ledger);

  // The thread ran without a switch or a sample.
  void add_run(Span span);
  // The thread was preempted, and the recording does not have the stack at that moment.
  void add_preemption(Span span) { preemptions_.add(span); }
  void note_blocking();

  // This returns the time on a CPU for which the sample stands.
  u64 note_sample(const Sample& sample);
  void note_wait_stack(const Stack& stack);

  // This gives up hope of a later stack for what began before `time`.
  void settle_before(u64 time);

 private:
  bool is_near_a_sample() const { return runs_.total() <= longest_step_; }
  bool can_use_last_sample() const { return last_is_sample_ && is_near_a_sample(); }
  Stack user_part(const Stack& stack) const;
  Stack between(const Stack& earlier, const Stack& later) const;
  void bridge_to(const Stack& stack);
  void charge_preemptions(const Stack& stack);
  void charge_runs(const Stack& stack);

  const Sources& sources_;
  const sites::SiteTable& sites_;
  const Ledger& ledger_;
  u64 step_;
  u64 longest_step_;

  Spans runs_;
  Spans preemptions_;
  Stack last_;                   // the latest known stack
  bool last_is_sample_ = false;  // it was on a CPU, and the thread has not blocked since
  bool has_blocked_ = false;     // since one of the preemptions
  bool has_long_gap_ = false;    // the thread may have been anywhere since `last_`
};

}  // namespace perfpipe::waits
