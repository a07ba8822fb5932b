#include "stacks/waits/busy_time.h"

namespace perfpipe::waits {

// Threads that take turns on a CPU can share one timer, so even where every tick gives a sample,
// those of one thread come unevenly.
BusyTime::BusyTime(const Sources& sources, const sites::SiteTable& sites, const Ledger& ledger)
    : sources_(sources),
      sites_(sites),
      ledger_(ledger),
      step_(sources.clock ? sources.clock->step : 0),
      longest_step_(sources.clock && sources.clock->sees_kernel ? 20 * step_ : step_ + step_ / 2) {}

void BusyTime::add_run(Span span) {
  runs_.add(span);
  has_long_gap_ |= span.length > longest_step_ + step_;
}

void BusyTime::note_blocking() {
  if (can_use_last_sample() && preemptions_.total() != 0) charge_preemptions(user_part(last_));
  has_blocked_ = preemptions_.total() != 0;
  last_is_sample_ = false;
}

u64 BusyTime::note_sample(const Sample& sample) {
  Stack stack = Stack::of(sample);
  // A preempted thread resumes where it stopped, and the scheduler stops it much as a timer does.
  if (is_near_a_sample() && !has_blocked_ && preemptions_.total() != 0) {
    charge_preemptions(user_part(stack));
  }
  const u64 weight = is_near_a_sample() ? runs_.total() : step_;
  runs_.shorten(weight);
  bridge_to(stack);
  last_ = std::move(stack);
  last_is_sample_ = true;
  return weight;
}

void BusyTime::note_wait_stack(const Stack& stack) {
  // Less than that may yet be the next sample's.
  const Spans recent = is_near_a_sample() ? std::exchange(runs_, {}) : Spans();
  bridge_to(stack);
  runs_ = recent;
  last_ = stack;
  last_is_sample_ = false;
}

void BusyTime::settle_before(u64 time) {
  if (preemptions_.has_any_before(time)) {
    charge_preemptions(can_use_last_sample() ? user_part(last_) : Stack());
  }
  if (runs_.has_any_before(time) && (time == kEndOfTime || !is_near_a_sample())) {
    charge_runs({});
    last_ = {};
    last_is_sample_ = false;
  }
}

void BusyTime::bridge_to(const Stack& stack) {
  if (runs_.total() != 0 || preemptions_.total() != 0) {
    const Stack shared = has_long_gap_ ? Stack() : between(last_, stack);
    charge_runs(shared);
    charge_preemptions(shared);
  }
  has_long_gap_ = false;
}

void BusyTime::charge_preemptions(const Stack& stack) {
  preemptions_.take_before(kEndOfTime,
                           [&](Span span) { ledger_.charge(span, WaitState::kRunnable, stack); });
  has_blocked_ = false;
}

void BusyTime::charge_runs(const Stack& stack) {
  runs_.take_before(kEndOfTime, [&](Span span) {
    if (sources_.measures_runs()) ledger_.charge(span, std::nullopt, stack);
  });
}

// What the kernel did when it was sampled has no bearing on any other moment. A thread of the
// kernel has nothing else to show.
Stack BusyTime::user_part(const Stack& stack) const {
  const auto user = std::ranges::find_if(
      stack.sites, [&](const SiteEntry& entry) { return !sites_[entry.site].frame.kernel; });
  if (user == stack.sites.end()) return {};
  return {{user, stack.sites.end()}, CpuMode::kUser, stack.truncated};
}

// The callers that both stacks have, and an unknown frame within them.
Stack BusyTime::between(const Stack& earlier, const Stack& later) const {
  const Stack one = user_part(earlier);
  const Stack other = user_part(later);
  const auto [end_of_one, end] =
      std::mismatch(one.sites.rbegin(), one.sites.rend(), other.sites.rbegin(), other.sites.rend(),
                    [](const SiteEntry& a, const SiteEntry& b) { return a.site == b.site; });
  if (end == other.sites.rbegin()) return {};
  // Two places that were reached by the same call are in the same function.
  const bool shares_callee =
      end_of_one != one.sites.rend() && end != other.sites.rend() &&
      sites_[end_of_one->site].frame.object == sites_[end->site].frame.object;
  Stack shared{{ledger_.unknown}, CpuMode::kUnknown, other.truncated};
  shared.sites.insert(shared.sites.end(), (shares_callee ? end + 1 : end).base(),
                      other.sites.end());
  return shared;
}

}  // namespace perfpipe::waits
