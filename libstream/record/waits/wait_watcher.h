// The recorder's part of --off-cpu. Switch records say exactly when each thread waits, and cost
// little. Stacks cost much, so they are sampled: a few hundred times a second, this looks at the
// threads that have blocked since it last saw them. A thread that stays blocked costs nothing more.
//
// The thread is not stopped, so a look counts only if the switch records then show that it did not
// run meanwhile.
#pragma once

#include <chrono>
#include <deque>
#include <random>

#include "base/log.h"
#include "record/capture/target.h"
#include "record/stream/relay.h"
#include "record/waits/wait_samples.h"

namespace perfpipe::recorder {

class WaitWatcher {
 public:
  struct Context {
    const Sampling& sampling;
    const KernelSupport& support;
    const Scope& scope;
    const Target& target;
    const RingSet& rings;
    Relay& relay;  // not used before `start`
    const Log& log;
  };

  // This appends its own events to those of the target, which must have been opened already.
  WaitWatcher(std::vector<Event>& events, const Context& context);

  void start();
  // This passes a record on to the relay, unless it is about a thread of no interest.
  void take(const RawRecord& record, EventSet::Source source);

  std::chrono::nanoseconds time_to_next_look() const;
  // This looks at waiting threads, if that is due. `drain` must bring all records up to now.
  void look(const std::function<void()>& drain);
  // This tells the reader that the waits have gone on until then.
  void mark_time(u64 time);
  // This is for a reader that knows nothing yet.
  void start_over(u64 time);
  void stop();

 private:
  struct Thread {
    i32 pid = -1;
    u32 cpu = 0;  // where it last ran
    u64 switched_in_at = 0;
    u64 blocked_at = 0;            // 0 unless a switch record says that it is blocked
    u64 queued_at = 0;             // 0 unless it is due for a look
    bool is_seen = false;          // in its current wait
    bool is_leaving_seen = false;  // the kernel has sampled the switch that comes next
    u64 unseen_time = 0;           // spent blocked since it was last seen
    u32 misses = 0;                // looks that came to nothing since then
    std::optional<u64> run_delay = {};
  };
  // A sample waits for the records from before its time.
  struct Finding {
    SampleHead head;
    u64 began = 0;                        // when the look did
    std::optional<WaitStack> stack = {};  // without one, the period is a run delay
  };

  u32 add_event(Event event);
  void open_switch_stacks(const Sampling& sampling);
  Thread& follow(ThreadId id, u64 time);
  void announce(ThreadId id, u64 time);
  void enqueue(i32 tid, Thread& thread, u64 time);
  bool note_switch(const RawRecord& record, u32 cpu, u64 time);
  void note_task(const RawRecord& record, u64 time);
  void take_switch_stack(const RawRecord& sample);

  void look_again_at_all(u64 time);
  void look_at_queue(u64 start);
  bool look_at(i32 tid, Thread& thread, u64 period);
  void read_run_delay(i32 tid, Thread& thread);
  void release_findings(u64 time);
  void send(u32 event, const SampleHead& head, const WaitStack& stack = {});
  u64 cgroup_now(ThreadId id) const;
  u64 time_now() const;

  std::vector<Event>& events_;
  const Context context_;
  const perfdata::EventTable layout_ = common_layout(context_.sampling);
  const u64 frequency_;
  const u64 look_interval_;
  u32 wait_stack_event_ = 0;
  u32 run_delay_event_ = 0;
  u32 switch_stack_event_ = 0;
  std::vector<Event> switch_stack_events_;
  std::optional<EventSet> switch_stacks_;
  std::optional<KernelStacks> kernel_stacks_;
  std::optional<std::string> cgroup_root_;  // only if samples have their cgroups

  HashMap<i32, Thread> threads_;
  std::deque<i32> queue_;
  std::deque<Finding> findings_;
  double allowance_ = 0;  // of looks
  u64 last_look_ = 0;
  u64 last_switch_ = 0;
  std::chrono::steady_clock::time_point next_look_;
  std::minstd_rand jitter_;
  u64 losses_ = 0;
  bool has_started_ = false;
  bool has_been_refused_ = false;
};

}  // namespace perfpipe::recorder
