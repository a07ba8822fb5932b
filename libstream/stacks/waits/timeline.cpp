#include "stacks/waits/timeline.h"

namespace perfpipe::waits {
namespace {

// A thread that has two sets of events reports each switch twice, within this time.
constexpr u64 kEcho = 100 * kMicrosecond;
// A long wait is written in slices, each as long as all before it, within these bounds.
constexpr u64 kFirstSlice = 250 * kMillisecond;
constexpr u64 kLongestSlice = 2 * kSecond;
// One with no stack is held for longer. The recorder needs a while to get round thousands of
// threads.
constexpr u64 kPatience = 5 * kSecond;

}  // namespace

Timeline::Timeline(const Sources& sources, const sites::SiteTable& sites, Ledger ledger,
                   State state, u64 time)
    : sources_(sources),
      ledger_(std::move(ledger)),
      busy_(sources, sites, ledger_),
      state_(state),
      entered_(time),
      counted_(time),
      longest_short_wait_(kLongWait) {}

Span Timeline::advance_to(u64 time) {
  const u64 start = std::exchange(counted_, std::max(time, counted_));
  return {start, counted_ - start};
}

void Timeline::enter(State state, u64 time) {
  state_ = state;
  entered_ = counted_ = std::max(time, counted_);
  stack_ = {};
  is_in_doubt_ = false;
}

void Timeline::switch_out(u64 time, bool is_preempted) {
  if (state_ == State::kRunning || state_ == State::kUnknown) {
    busy_.add_run(advance_to(time));
  } else if (time < entered_ + kEcho) {
    return;
  } else {
    stack_ = {};  // The end of that wait is missing.
    charge_wait_up_to(time);
  }
  enter(is_preempted ? State::kPreempted : State::kBlocked, time);
  if (!is_preempted) busy_.note_blocking();
  stack_ = std::exchange(leaving_, {});
  if (stack_.is_known()) busy_.note_wait_stack(stack_);
}

void Timeline::switch_in(u64 time) {
  if (state_ == State::kRunning) {
    if (time < entered_ + kEcho) return;
    enter(State::kUnknown, counted_);  // The start of this wait is missing.
  }
  charge_wait_up_to(time);
  enter(State::kRunning, time);
  leaving_ = {};
}

void Timeline::note_loss(u64 time) { is_in_doubt_ |= entered_ <= time; }

u64 Timeline::note_clock_sample(const Sample& sample, u64 time) {
  if (state_ == State::kUnknown) state_ = State::kRunning;
  if (state_ != State::kRunning && is_in_doubt_) {
    stack_ = {};
    switch_in(time);
  }
  // A timer can also strike in the midst of a switch, on the other side of its record.
  if (state_ == State::kRunning) busy_.add_run(advance_to(time));
  return busy_.note_sample(sample);
}

void Timeline::note_wait_stack(const Sample& sample) {
  longest_short_wait_ = std::max(kLongWait, 2 * sample.period);
  if (state_ == State::kRunning && is_in_doubt_) enter(State::kBlocked, counted_);
  if (state_ == State::kUnknown) state_ = State::kBlocked;
  // The stack from the switch itself has all registers behind it.
  if (state_ == State::kRunning || (stack_.is_known() && !is_in_doubt_)) return;
  stack_ = Stack::of(sample);
  busy_.note_wait_stack(stack_);
}

void Timeline::note_run_delay(u64 delay) {
  if (delay != 0) charge_woken(delay - std::min(delay, std::exchange(preempted_, 0)));
}

void Timeline::charge_wait_up_to(u64 time) {
  const Span span = advance_to(time);
  Wait wait{span, counted_ - entered_, 0, stack_};
  if (state_ == State::kPreempted || state_ == State::kNew) {
    preempted_ += wait.runnable = span.length;
    state_ == State::kNew ? wait.charge_to(ledger_) : busy_.add_preemption(span, stack_);
  } else if (state_ == State::kUnknown) {
    wait.charge_to(ledger_);
  } else if (sources_.has_wait_stacks) {
    woken_.push_back(std::move(wait));
  } else {
    charge_blocking(std::move(wait));
  }
}

// `latency` is the time from being woken to running, for all of those waits together. It does not
// depend on how long a thread slept, so each gets an equal share, as far as it has room.
void Timeline::charge_woken(u64 latency) {
  if (latency != 0) {
    std::vector<Wait*> by_length;
    for (Wait& wait : woken_) by_length.push_back(&wait);
    std::ranges::stable_sort(by_length, {}, [](const Wait* wait) { return wait->span.length; });
    size_t left = by_length.size();
    for (Wait* wait : by_length) {
      wait->runnable = std::min(wait->span.length, latency / left--);
      latency -= wait->runnable;
      wait->exposure -= wait->runnable;
    }
  }
  for (Wait& wait : woken_) charge_blocking(std::move(wait));
  woken_.clear();
}

void Timeline::charge_blocking(Wait wait) {
  if (wait.exposure > longest_short_wait_) return wait.charge_to(ledger_);
  short_blockings_.add(std::move(wait), ledger_);
}

void Timeline::catch_up(u64 time) {
  const u64 uncounted = time - std::min(time, counted_);
  if (!woken_.empty() && woken_.front().span.end() + kFirstSlice < time) charge_woken(0);
  if (state_ == State::kRunning) {
    if (uncounted >= kFirstSlice) busy_.add_run(advance_to(time));
  } else {
    const u64 slice =
        stack_.is_known() ? std::clamp(counted_ - entered_, kFirstSlice, kLongestSlice) : kPatience;
    if (uncounted >= slice) {
      charge_wait_up_to(time);
      charge_woken(0);
    }
  }
  settle_before(time - std::min(time, Sightings::kReach));
}

void Timeline::finish(u64 time) {
  state_ == State::kRunning ? busy_.add_run(advance_to(time)) : charge_wait_up_to(time);
  charge_woken(0);
  settle_before(kEndOfTime);
}

void Timeline::settle_before(u64 time) {
  short_blockings_.settle_before(time, ledger_);
  busy_.settle_before(time);
}

}  // namespace perfpipe::waits
