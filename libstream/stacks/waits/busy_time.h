// A thread is busy while it runs, and while it has been preempted in the midst of that. The switch
// records say exactly for how long, and this finds the stacks.
//
// A sample of the clock stands for the time on a CPU since the one before. But an ordinary user
// gets no samples in the kernel, so a gap that is too long is no sample's. It goes under an unknown
// frame, within those callers that the thread was never seen to leave around that time.
#pragma once

#include "stacks/waits/preemptions.h"

namespace perfpipe::waits {

class BusyTime {
 public:
  BusyTime(const Sources& sources, const sites::SiteTable& sites, const Ledger& ledger);

  // The thread ran without a switch or a sample.
  void add_run(Span span);
  // The stack is that of the latest call to `note_wait_stack`, or is not known.
  void add_preemption(Span span, const Stack& stack);
  void note_blocking() { is_computing_ = false; }

  // This returns the time on a CPU for which the sample stands.
  u64 note_sample(const Sample& sample);
  void note_wait_stack(const Stack& stack);

  // This gives up hope of a later stack for what began before `time`.
  void settle_before(u64 time);

 private:
  // Two stacks may share a caller by chance. This many in a row do not.
  static constexpr size_t kWitnesses = 16;

  bool is_near_a_sample() const { return runs_.total() <= longest_step_; }
  bool was_stopped_by_timer() const;
  void bridge_to(Stack stack);
  void place_preemptions(const Stack& guess);
  void charge_runs(const Stack& stack);

  const Sources& sources_;
  const sites::SiteTable& sites_;
  const Ledger& ledger_;
  u64 step_;
  u64 longest_step_;

  Spans runs_;
  Preemptions preemptions_;
  Spans unplaced_;  // the unseen preemptions since `last_`
  size_t preemption_count_ = 0;
  Stack last_;                       // the user's part of the latest known stack
  Stack before_last_;                // and of the one before it
  std::vector<size_t> last_depths_;  // that each of the latest stacks shared with the one before
  bool is_computing_ = false;        // `last_` was on a CPU, and the thread has not blocked since
  bool has_long_gap_ = false;        // the thread may have been anywhere since `last_`
};

}  // namespace perfpipe::waits
