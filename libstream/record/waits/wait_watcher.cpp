#include "record/waits/wait_watcher.h"

#include "base/clock.h"
#include "base/error.h"
#include "record/waits/scheduling.h"
#include "record/waits/threads_in_scope.h"

namespace perfpipe::recorder {
namespace {

constexpr u64 kMillisecond = 1'000'000;
constexpr u64 kSecond = 1000 * kMillisecond;
// The recorder wakes to look once for this many samples of a busy CPU.
constexpr u64 kSamplesPerLook = 4;
// Once no thread has switched for this long, it wakes this many times less often.
constexpr u64 kLull = 250 * kMillisecond;
constexpr u64 kSlowdownInLull = 4;
// The rings are drained after this much looking.
constexpr u64 kLongestLook = 2 * kMillisecond;
constexpr u32 kMissesBeforeVisit = 3;

ThreadId thread_at(const RawRecord& record, size_t offset) {
  return load<ThreadId>(&record.bytes[offset]);
}

}  // namespace

WaitWatcher::WaitWatcher(std::vector<Event>& events, const Context& context)
    : events_(events),
      context_(context),
      frequency_(events.front().attr.freq ? events.front().attr.sample_freq
                                          : Sampling::kDefaultFrequency),
      look_interval_(std::max(kSamplesPerLook * kSecond / frequency_, kMillisecond)) {
  Sampling sampling = context.sampling;
  sampling.stack_size = std::max(sampling.stack_size, events.front().attr.sample_stack_user);
  if ((events.front().attr.sample_type & PERF_SAMPLE_CGROUP) != 0) cgroup_root_ = cgroup_root();
  wait_stack_event_ = add_event(wait_stack_event(sampling, context.support));
  run_delay_event_ = add_event(run_delay_event(context.sampling, context.support));
  if (!context.support.kernel_mode) return;
  kernel_stacks_.emplace(read_file("/proc/kallsyms").value_or(""));
  open_switch_stacks(sampling);
}

u32 WaitWatcher::add_event(Event event) {
  event.id = events_.back().id + 1;
  if (cgroup_root_) event.attr.sample_type |= PERF_SAMPLE_CGROUP;
  events_.push_back(std::move(event));
  return events_.size() - 1;
}

// Only the kernel can give the stack of a thread that is preempted. The event is on the CPUs, since
// a rate for each of thousands of threads would be no limit.
void WaitWatcher::open_switch_stacks(const Sampling& sampling) {
  const Subject machine{Subject::Kind::kCpu, -1};
  const Event event = switch_stack_event(sampling, context_.support, kSecond / look_interval_ + 1);
  if (!open_event(event.attr, machine, context_.rings.cpus().front())) return;
  switch_stack_event_ = add_event(event);
  switch_stack_events_ = {events_.back()};
  switch_stacks_.emplace(switch_stack_events_, std::vector<perf_event_attr>(), context_.rings,
                         EventSet::Options());
  switch_stacks_->sample(machine, context_.rings.cpus());
}

void WaitWatcher::start() {
  has_started_ = true;
  ask_for_short_turns();
  last_look_ = last_switch_ = time_now();
  const std::set<i32> tracked = context_.relay.announcer().living_processes();
  for (const ThreadId id : threads_in_scope(context_.scope, context_.target, tracked)) {
    enqueue(id.tid, follow(id, last_look_), last_look_);
  }
  if (switch_stacks_) switch_stacks_->start_sampling();
}

void WaitWatcher::start_over(u64 time) {
  for (const auto& [tid, thread] : threads_) announce({thread.pid, tid}, time);
  look_again_at_all(time);
}

void WaitWatcher::stop() {
  mark_time(time_now());
  if (switch_stacks_) switch_stacks_->stop();
}

WaitWatcher::Thread& WaitWatcher::follow(ThreadId id, u64 time) {
  const auto [entry, is_new] = threads_.try_emplace(id.tid, Thread{.pid = id.pid});
  if (is_new) {
    ++allowance_;  // However many threads there are, each is soon seen once.
    announce(id, time);
  }
  return entry->second;
}

void WaitWatcher::announce(ThreadId id, u64 time) {
  send(run_delay_event_, {.thread = id, .time = time, .cgroup = cgroup_now(id)});
}

void WaitWatcher::enqueue(i32 tid, Thread& thread, u64 time) {
  if (thread.queued_at != 0) return;
  thread.queued_at = time;
  queue_.push_back(tid);
}

void WaitWatcher::take(const RawRecord& record, EventSet::Source source) {
  if (!has_started_) {
    if (!is_switch(record)) context_.relay.take(record, source);
    return;
  }
  const u64 time = layout_.time_of(record).value_or(0);
  release_findings(time);
  const bool is_of_switch_stacks =
      source.kind != RingSet::Kind::kSamples && switch_stacks_ &&
      switch_stacks_->source_of(event_id_of(record)).kind == RingSet::Kind::kSamples;
  if (is_of_switch_stacks) source = {switch_stack_event_, 0, RingSet::Kind::kSamples};

  if (is_switch(record)) {
    if (!note_switch(record, source.cpu, time)) return;
  } else if (record.is_sample()) {
    if (is_of_switch_stacks) return take_switch_stack(record);
    if (tid_of(record) > 0) follow({pid_of(record), tid_of(record)}, time);
  } else if (record.type == PERF_RECORD_LOST) {
    findings_.clear();
  } else if (source.kind == RingSet::Kind::kTracking) {
    note_task(record, time);
  }
  context_.relay.take(record, source);
}

// With -C, a thread is followed everywhere once it has run on one of those CPUs.
bool WaitWatcher::note_switch(const RawRecord& record, u32 cpu, u64 time) {
  const size_t other_task = record.type == PERF_RECORD_SWITCH_CPU_WIDE ? sizeof(ThreadId) : 0;
  const ThreadId id = thread_at(record, RawRecord::kHeaderSize + other_task);
  if (id.tid <= 0) return false;
  const auto known = threads_.find(id.tid);
  if (known == threads_.end() && !includes(context_.target.cpus(), cpu)) return false;
  Thread& thread = known == threads_.end() ? follow(id, time) : known->second;
  thread.cpu = cpu;
  last_switch_ = time;
  const bool is_leaving_seen = std::exchange(thread.is_leaving_seen, false);
  if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) {
    thread.switched_in_at = time;
    const u64 blocked_at = std::exchange(thread.blocked_at, 0);
    if (blocked_at != 0 && !thread.is_seen) thread.unseen_time += time - blocked_at;
    thread.is_seen = true;  // There is nothing to see until it blocks again.
    // Its run delay has just grown.
    if (blocked_at != 0) enqueue(id.tid, thread, time);
  } else if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) == 0) {
    thread.blocked_at = time;
    thread.is_seen = is_leaving_seen;
    if (is_leaving_seen) thread.unseen_time = thread.misses = 0;
    enqueue(id.tid, thread, time);
  }
  return true;
}

void WaitWatcher::note_task(const RawRecord& record, u64 time) {
  constexpr size_t kTidOfTask = RawRecord::kHeaderSize + 2 * sizeof(i32);
  if (record.type == PERF_RECORD_EXIT || record.type == PERF_RECORD_FORK) {
    threads_.erase(load<i32>(&record.bytes[kTidOfTask]));
  } else if (record.type == PERF_RECORD_COMM && context_.scope.is_command() &&
             context_.scope.cpus.empty()) {
    const ThreadId id = thread_at(record, RawRecord::kHeaderSize);
    if ((record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) follow(id, time);
  }
}

void WaitWatcher::take_switch_stack(const RawRecord& sample) {
  const auto known = threads_.find(tid_of(sample));
  if (known == threads_.end()) return;
  known->second.is_leaving_seen = true;
  const std::string shorter = without_scheduler_frames(
      sample, events_[switch_stack_event_].attr.sample_type, *kernel_stacks_);
  context_.relay.take(native_record(shorter), {switch_stack_event_, 0, RingSet::Kind::kSamples});
}

std::chrono::nanoseconds WaitWatcher::time_to_next_look() const {
  return std::max<std::chrono::nanoseconds>(next_look_ - std::chrono::steady_clock::now(), {});
}

void WaitWatcher::look(const std::function<void()>& drain) {
  if (time_to_next_look().count() != 0) return;
  const u64 start = time_now();
  // As many stacks may be read as the clock could sample, were all CPUs busy.
  const double rate = frequency_ * context_.rings.cpus().size();
  const u64 elapsed = start - std::min(start, std::exchange(last_look_, start));
  allowance_ = std::min(allowance_ + rate * elapsed / kSecond,
                        threads_.size() + rate * look_interval_ / kSecond);
  // What was lost may be the news that a thread has blocked, or the stack in which it did.
  const Tally& tally = context_.relay.tally();
  const u64 losses = tally.samples_lost + tally.samples_dropped + tally.tracking_lost;
  if (std::exchange(losses_, losses) != losses) look_again_at_all(start);
  look_at_queue(start);
  if (!findings_.empty()) {
    const u64 end = findings_.back().head.time;
    drain();
    release_findings(end);
  }

  // An uneven pace does not keep step with the program's timers.
  const u64 mean = look_interval_ * (start > last_switch_ + kLull ? kSlowdownInLull : 1);
  const bool was_cut_short = !queue_.empty() && allowance_ >= 1;
  const u64 pause = was_cut_short ? kMillisecond : mean / 2 + jitter_() % mean;
  next_look_ = std::chrono::steady_clock::now() + std::chrono::nanoseconds(pause);
}

void WaitWatcher::look_again_at_all(u64 time) {
  for (auto& [tid, thread] : threads_) {
    thread.is_seen = false;
    enqueue(tid, thread, time);
  }
}

void WaitWatcher::look_at_queue(u64 start) {
  std::optional<CpuVisit> visit;
  while (!queue_.empty() && allowance_ >= 1 && time_now() - start < kLongestLook) {
    const i32 tid = queue_.front();
    queue_.pop_front();
    const auto known = threads_.find(tid);
    if (known == threads_.end() || known->second.queued_at == 0) continue;
    Thread& thread = known->second;
    const u64 queued_at = std::exchange(thread.queued_at, 0);

    // Waits of microseconds are over before a stack can be read, unless the recorder takes the CPU
    // on which the thread, or the one that wakes it, would run.
    const bool is_elusive =
        ++thread.misses > kMissesBeforeVisit && thread.unseen_time > look_interval_;
    if (is_elusive && !visit) {
      visit.emplace(thread.cpu);
      thread.misses = 0;
    }
    const u64 period = std::max(look_interval_, start - std::min(start, queued_at));
    const bool may_be_unseen = !thread.is_seen || thread.unseen_time != 0;
    if (may_be_unseen && !look_at(tid, thread, period)) {
      threads_.erase(tid);
      continue;
    }
    read_run_delay(tid, thread);
  }
}

// This returns false if the thread has gone.
bool WaitWatcher::look_at(i32 tid, Thread& thread, u64 period) {
  const ThreadId id{thread.pid, tid};
  const u64 began = time_now();
  const std::optional<std::string> text = read_thread_file(id, "syscall");
  if (!text && (errno == ENOENT || errno == ESRCH)) return false;
  if (!text && !context_.scope.is_cpu_wide() && !std::exchange(has_been_refused_, true)) {
    context_.log.say(
        "cannot see where thread {} waits: {}; that takes the right to trace it, which a "
        "set-user-ID program or kernel.yama.ptrace_scope can deny, and CAP_SYS_PTRACE gives",
        tid, errno_text());
  }
  const std::optional<BlockedRegisters> registers = BlockedRegisters::parse(text.value_or(""));
  if (!registers) return true;

  --allowance_;
  WaitStack stack{.registers = *registers};
  if (registers->ip != 0) {
    const size_t size = events_[wait_stack_event_].attr.sample_stack_user;
    stack.copy = copy_stack(id, registers->stack_pointer, size);
    stack.is_32_bit = is_32_bit(id, *registers);
  }
  if (const auto frames = kernel_stacks_ ? read_thread_file(id, "stack") : std::nullopt) {
    if (frames->empty()) return true;  // It is getting back on a CPU.
    stack.kernel = kernel_stacks_->parse(*frames);
  }
  if (registers->ip != 0 || !stack.kernel.empty()) {
    findings_.push_back(
        {{id, time_now(), thread.cpu, period, cgroup_now(id)}, began, std::move(stack)});
  }
  return true;
}

// A switch record comes when a thread runs again, but it may have been woken long before.
void WaitWatcher::read_run_delay(i32 tid, Thread& thread) {
  constexpr double kShareOfLook = 0.25;
  allowance_ -= kShareOfLook;
  const std::optional<u64> total = run_delay_of({thread.pid, tid});
  const std::optional<u64> earlier = std::exchange(thread.run_delay, total);
  if (total && earlier && *total > *earlier) {
    findings_.push_back({.head = {{thread.pid, tid}, time_now(), thread.cpu, *total - *earlier}});
  }
}

void WaitWatcher::release_findings(u64 time) {
  for (; !findings_.empty() && findings_.front().head.time <= time; findings_.pop_front()) {
    const Finding& finding = findings_.front();
    const auto known = threads_.find(finding.head.thread.tid);
    if (known == threads_.end()) continue;
    Thread& thread = known->second;
    if (!finding.stack) {
      send(run_delay_event_, finding.head);
    } else if (thread.switched_in_at < finding.began) {
      thread.is_seen = true;
      thread.unseen_time = thread.misses = 0;
      send(wait_stack_event_, finding.head, *finding.stack);
    }
  }
}

void WaitWatcher::mark_time(u64 time) {
  if (has_started_) send(run_delay_event_, {{0, 0}, time});
}

void WaitWatcher::send(u32 event, const SampleHead& head, const WaitStack& stack) {
  const std::string sample = make_sample(events_[event].attr, head, stack);
  context_.relay.take(native_record(sample), {event, 0, RingSet::Kind::kSamples});
}

u64 WaitWatcher::cgroup_now(ThreadId id) const {
  return cgroup_root_ ? cgroup_of(id, *cgroup_root_) : 0;
}

u64 WaitWatcher::time_now() const { return now(context_.sampling.clock); }

}  // namespace perfpipe::recorder
