#pragma once

#include "stacks/waits/busy_time.h"
#include "stacks/waits/short_waits.h"

namespace perfpipe::waits {

// This follows one thread from switch to switch, and has each moment charged exactly once.
class Timeline {
 public:
  enum class State : u8 {
    kUnknown,  // the first news of the thread will tell
    kNew,      // it has yet to run
    kRunning,
    kBlocked,
    kPreempted,
  };

  Timeline(const Sources& sources, const sites::SiteTable& sites, Ledger ledger, State state,
           u64 time);
  Timeline(const Timeline&) = delete;

  Ledger& ledger() { return ledger_; }

  void switch_out(u64 time, bool is_preempted);
  void switch_in(u64 time);
  // Records up to `time` are missing, so the state may not be what it seems.
  void note_loss(u64 time);

  // This returns the time on a CPU for which the sample stands.
  u64 note_clock_sample(const Sample& sample, u64 time);
  // The thread is about to leave its CPU.
  void note_switch_sample(const Sample& sample) {
    leaving_ = Stack::of(sample);
    leaving_.is_from_switch = true;
  }
  void note_wait_stack(const Sample& sample);
  void note_run_delay(u64 delay);

  // This charges what should not be held back any longer, such as a wait that goes on and on.
  void catch_up(u64 time);
  void finish(u64 time);

 private:
  Span advance_to(u64 time);
  void enter(State state, u64 time);
  void charge_wait_up_to(u64 time);
  void charge_blocking(Wait wait);
  void charge_woken(u64 latency);
  void settle_before(u64 time);

  const Sources& sources_;
  Ledger ledger_;
  BusyTime busy_;
  ShortWaits short_blockings_;

  State state_;
  u64 entered_;  // that state
  u64 counted_;  // all before this has been passed on
  Stack stack_;  // of the current wait
  Stack leaving_;
  bool is_in_doubt_ = false;
  u64 longest_short_wait_;

  // A switch record does not tell when a blocked thread was woken. These wait for its run delay.
  std::vector<Wait> woken_;
  u64 preempted_ = 0;  // the part of that delay which the switch records explain
};

}  // namespace perfpipe::waits
