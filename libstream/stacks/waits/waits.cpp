#include "stacks/waits/waits.h"

#include "event/wait_events.h"
#include "stacks/sites/why.h"

namespace perfpipe::waits {
namespace {

using State = Timeline::State;

// This is in the recording's time, so that a file and a live pipe give the same samples.
constexpr u64 kCatchUpInterval = 250 * kMillisecond;
// A thread that first shows on a watched CPU later than this may have run elsewhere.
constexpr u64 kLongestWaitToStart = 100 * kMillisecond;

Record attr_for(std::string_view event) {
  return {"attr", {{"event", event}, {"sample_type", Array{"tid", "time", "callchain", "period"}}}};
}

}  // namespace

void Waits::on_record(const Record& record) {
  if (record.is<EventAttr>()) return note_attr(record);
  if (mode_ == Mode::kReadingAttrs) choose_mode();
  if (mode_ == Mode::kPairing) {
    if (const auto time = record.stamp().real_time()) pair(record, *time);
    if (record.is<Switch>() && (sources_.has_wait_stacks || !options_.keep_switches)) return;
  }
  next_.on_record(record);
}

void Waits::on_end() {
  if (mode_ == Mode::kReadingAttrs) choose_mode();
  for (auto& [tid, thread] : threads_) thread.finish(latest_time_);
  next_.on_end();
}

void Waits::note_attr(const Record& record) {
  if (!has_chosen_) {
    sources_.note(record);
    mode_ = Mode::kReadingAttrs;
  }
  const std::string& event = record.as<EventAttr>()->event;
  if (!is_recorders_wait_event(event) && event != kPerfOffCpuEvent) {
    next_.on_record(record);
  }
}

void Waits::choose_mode() {
  mode_ = Mode::kPassing;
  has_chosen_ = sources_.has_waits();
  if (!has_chosen_) return;
  mode_ = sources_.can_pair_switches() ? Mode::kPairing : Mode::kConverting;
  sites::Site unknown;
  unknown.frame.why = sites::why::kNoStack;
  unknown_ = sites_.add(unknown);
  const bool makes_up_clock =
      sources_.clock ? !sources_.clock->counts_time : mode_ == Mode::kPairing;
  if (makes_up_clock) next_.on_record(attr_for(sources_.time_event()));
  next_.on_record(attr_for(kOffCpuEvent));
}

void Waits::take(Sample& sample) {
  if (mode_ == Mode::kReadingAttrs) choose_mode();
  if (mode_ == Mode::kConverting) return convert(sample);
  mode_ == Mode::kPairing&& sample.time ? pair(sample, *sample.time) : next_.on_sample(sample);
}

// perf has paired the switches itself, and kept only the waits of blocked threads.
void Waits::convert(Sample& sample) {
  // It writes a long wait as it ends, and the sums of the others last, with times from here on.
  constexpr u64 kTimeOfSums = ~u64{0} << 32;
  if (sources_.clock && sample.event == sources_.clock->event && !sources_.clock->counts_time) {
    return pass_on_as_time(sample, sources_.clock->step);
  }
  if (sample.event == kPerfOffCpuEvent) {
    const u64 end = sample.time.value_or(kTimeOfSums);
    sample.time =
        end >= kTimeOfSums ? std::nullopt : std::optional(end - std::min(end, sample.period));
    sample.event = kOffCpuEvent;
    sample.state = WaitState::kBlocked;
    sample.cpu.reset();
  }
  next_.on_sample(sample);
}

// A sample of cycles goes on as it is, and once more as one of time.
void Waits::pass_on_as_time(Sample& sample, u64 period) {
  if (sample.event != sources_.time_event()) {
    Sample original = sample;
    next_.on_sample(original);
    sample.event = sources_.time_event();
    sample.counters = {};
  }
  sample.period = period;
  next_.on_sample(sample);
}

void Waits::pair(Sample& sample, u64 time) {
  advance_to(time);
  Timeline* thread = follow(sample.pid, sample.tid, time);
  if (thread != nullptr) thread->ledger().note_cgroup(sample);
  if (is_recorders_wait_event(sample.event)) {
    if (thread == nullptr) return;
    if (sample.event == kRunDelayEvent) return thread->note_run_delay(sample.period);
    return sample.event == kWaitStackEvent ? thread->note_wait_stack(sample)
                                           : thread->note_switch_sample(sample);
  }
  if (sources_.clock && sample.event == sources_.clock->event) {
    const u64 weight = thread ? thread->note_clock_sample(sample, time) : sources_.clock->step;
    if (sources_.measures_runs()) return pass_on_as_time(sample, weight);
  } else if (thread && std::ranges::count(sources_.switch_events, sample.event) != 0) {
    thread->note_switch_sample(sample);
  }
  next_.on_sample(sample);
}

void Waits::pair(const Record& record, u64 time) {
  const Stamp& stamp = record.stamp();
  if (const auto* change = record.as<Switch>()) {
    advance_to(time);
    note_switch(*change, stamp, time);
  } else if (const auto* fork = record.as<Fork>(); fork && !fork->is_synthesized) {
    finish(stamp.tid, time);
    exited_.erase(stamp.tid);
    births_[stamp.tid] = time;
  } else if (record.is<Exit>()) {
    if (threads_.contains(stamp.tid)) advance_to(time);
    finish(stamp.tid, time);
    exited_.insert(stamp.tid);
  } else if (const auto* comm = record.as<Comm>()) {
    if (comm->is_exec) note_exec(stamp, time);
    if (Timeline* thread = find(stamp.tid)) thread->ledger().comm = comm->name;
  } else if (const auto* lost = record.as<Lost>(); lost && lost->kind < Lost::Kind::kFiltered) {
    for (auto& [tid, thread] : threads_) thread.note_loss(time);
  }
}

void Waits::note_switch(const Switch& change, const Stamp& stamp, u64 time) {
  if (const auto birth = births_.find(stamp.tid); birth != births_.end() && !change.is_out) {
    const bool is_sure = !change.other_tid || time < birth->second + kLongestWaitToStart;
    start(stamp.pid, stamp.tid, State::kNew, is_sure ? birth->second : time);
  }
  if (Timeline* thread = follow(stamp.pid, stamp.tid, time)) {
    change.is_out ? thread->switch_out(time, change.is_preempted) : thread->switch_in(time);
  }
}

// No stack of the old program may stand for time in the new one.
void Waits::note_exec(const Stamp& stamp, u64 time) {
  bool is_followed = threads_.contains(stamp.tid);
  finish(stamp.tid, time);
  // Another thread than the first called exec, and takes over its id without a record of an exit.
  if (exited_.erase(stamp.tid) != 0) {
    const auto caller = std::ranges::find(threads_, stamp.pid,
                                          [](auto& entry) { return entry.second.ledger().pid; });
    is_followed = caller != threads_.end();
    if (is_followed) finish(caller->first, time);
  }
  if (is_followed) start(stamp.pid, stamp.tid, State::kRunning, time);
}

void Waits::advance_to(u64 time) {
  if (!first_time_) first_time_ = caught_up_at_ = time;
  latest_time_ = std::max(latest_time_, time);
  if (latest_time_ - caught_up_at_ < kCatchUpInterval) return;
  caught_up_at_ = latest_time_;
  for (auto& [tid, thread] : threads_) {
    if (!options_.is_behind(tid)) thread.catch_up(latest_time_);
  }
}

Timeline* Waits::find(i32 tid) {
  const auto found = threads_.find(tid);
  return found == threads_.end() ? nullptr : &found->second;
}

// The idle task has the id 0, and so has every task outside the recorder's namespace.
Timeline* Waits::follow(i32 pid, i32 tid, u64 time) {
  if (Timeline* known = find(tid)) return known;
  if (tid <= 0 || exited_.contains(tid)) return nullptr;
  // pcap-rec names the threads that are there at its start. With others, that has to be assumed.
  const bool was_there = !sources_.has_wait_stacks && !births_.contains(tid);
  return &start(pid, tid, State::kUnknown, was_there ? first_time_.value_or(time) : time);
}

Timeline& Waits::start(i32 pid, i32 tid, State state, u64 time) {
  Sample task;
  task.pid = pid;
  task.tid = tid;
  Ledger ledger{
      next_, sources_.time_event(), {0, unknown_}, pid, tid, std::string(options_.comm_of(task)),
      {}};
  births_.erase(tid);
  return threads_.try_emplace(tid, sources_, sites_, std::move(ledger), state, time).first->second;
}

void Waits::finish(i32 tid, u64 time) {
  if (Timeline* thread = find(tid)) thread->finish(time);
  threads_.erase(tid);
  births_.erase(tid);
}

}  // namespace perfpipe::waits
