#include "stacks/waits/busy_time.h"

namespace perfpipe::waits {

// Threads that take turns on a CPU can share one timer, so even where every tick gives a sample,
// those of one thread come unevenly.
BusyTime::BusyTime(const Sources& sources, const sites::SiteTable& sites, const Ledger& ledger)
    : sources_(sources),
      sites_(sites),
      ledger_(ledger),
      step_(sources.clock ? sources.clock->step : 0),
      longest_step_(sources.clock && sources.clock->sees_kernel ? 20 * step_ : step_ + step_ / 2),
      preemptions_(sources, sites, ledger) {}

void BusyTime::add_run(Span span) {
  runs_.add(span);
  has_long_gap_ |= span.length > longest_step_ + step_;
}

void BusyTime::add_preemption(Span span, const Stack& stack) {
  if (stack.is_known()) return preemptions_.add_seen({span.time, span.length, stack, before_last_});
  unplaced_.add(span);
  ++preemption_count_;
}

// The scheduler stops a thread that computes at a tick, just as the clock samples it. So the next
// sample, where the thread resumes, is as good a guess as a sample ever is. That does not hold for
// a thread that gives way again and again, as it does when it wakes others.
bool BusyTime::was_stopped_by_timer() const {
  return is_computing_ && is_near_a_sample() && preemption_count_ <= 2;
}

u64 BusyTime::note_sample(const Sample& sample) {
  Stack stack = user_part(Stack::of(sample), sites_);
  if (was_stopped_by_timer()) place_preemptions(stack);
  const u64 weight = is_near_a_sample() ? runs_.total() : step_;
  runs_.shorten(weight);
  bridge_to(std::move(stack));
  is_computing_ = true;
  return weight;
}

void BusyTime::note_wait_stack(const Stack& stack) {
  // Less than that may yet be the next sample's.
  Spans recent = is_near_a_sample() ? std::exchange(runs_, {}) : Spans();
  bridge_to(user_part(stack, sites_));
  runs_ = std::move(recent);
}

void BusyTime::settle_before(u64 time) {
  if (unplaced_.has_any_before(time)) place_preemptions(was_stopped_by_timer() ? last_ : Stack());
  preemptions_.settle_before(time);
  if (runs_.has_any_before(time) && (time == kEndOfTime || !is_near_a_sample())) {
    charge_runs({});
    last_ = {};
    is_computing_ = false;
  }
}

void BusyTime::bridge_to(Stack stack) {
  if (last_depths_.size() == kWitnesses) last_depths_.erase(last_depths_.begin());
  const bool has_witness = last_.is_known() && !has_long_gap_;
  if (has_witness) last_depths_.push_back(shared_depth(last_.sites, stack.sites, sites_));
  if (runs_.total() != 0 || unplaced_.total() != 0) {
    Stack shared;
    if (const size_t depth = has_witness ? std::ranges::min(last_depths_) : 0) {
      shared = {{ledger_.unknown}, CpuMode::kUnknown, stack.truncated};
      shared.sites.insert(shared.sites.end(), stack.sites.end() - depth, stack.sites.end());
    }
    charge_runs(shared);
    place_preemptions(shared);
  }
  has_long_gap_ = false;
  before_last_ = std::exchange(last_, std::move(stack));
}

void BusyTime::place_preemptions(const Stack& guess) {
  preemptions_.add_unseen(std::exchange(unplaced_, {}), guess);
  preemption_count_ = 0;
}

void BusyTime::charge_runs(const Stack& stack) {
  runs_.take_before(kEndOfTime, [&](Span span) {
    if (sources_.measures_runs()) ledger_.charge(span, std::nullopt, stack);
  });
}

}  // namespace perfpipe::waits
