#include "stacks/waits/short_waits.h"

namespace perfpipe::waits {

// Each stratum holds waits four times as long as the one before.
size_t ShortWaits::stratum_of(u64 length) {
  size_t stratum = 0;
  for (u64 limit = kMillisecond / 4; length >= limit && stratum + 1 < kStratumCount; limit *= 4) {
    ++stratum;
  }
  return stratum;
}

template <class Choose>
void ShortWaits::Stratum::charge_before(u64 time, const Ledger& ledger, Choose stack_at) {
  for (const WaitState state : kWaitStates) {
    unseen[static_cast<size_t>(state)].take_before(
        time, [&](Span span) { ledger.charge(span, state, stack_at(span.time)); });
  }
}

void ShortWaits::add(Wait wait, const Ledger& ledger) {
  const size_t number = stratum_of(wait.whole_length);
  Stratum& stratum = strata_[number];
  const u64 time = wait.span.time;
  if (wait.stack.is_known()) {
    // Each unseen wait goes to the nearer of the two that were seen.
    const u64 halfway = stratum.stack.is_known() ? stratum.seen_at / 2 + time / 2 : 0;
    stratum.charge_before(std::max(halfway, time - std::min(time, kReach)), ledger,
                          [&](u64 at) -> const Stack& { return stack_for(number, at); });
  }
  for (const WaitState state : kWaitStates) {
    stratum.unseen[static_cast<size_t>(state)].add(wait.part(state));
  }
  if (!wait.stack.is_known()) return;
  stratum.stack = std::move(wait.stack);
  stratum.seen_at = time;
  stratum.charge_before(kEndOfTime, ledger, [&](u64) -> const Stack& { return stratum.stack; });
}

void ShortWaits::settle_before(u64 time, const Ledger& ledger) {
  for (size_t number = 0; number < kStratumCount; ++number) {
    strata_[number].charge_before(time, ledger,
                                  [&](u64 at) -> const Stack& { return stack_for(number, at); });
  }
}

bool ShortWaits::has_stack_for(const Wait& wait) const {
  return stack_for(stratum_of(wait.whole_length), wait.span.time).is_known();
}

// On a busy machine the same wait may take much longer at one time than at another.
const Stack& ShortWaits::stack_for(size_t stratum, u64 time) const {
  for (const int step : {0, -1, 1, -2, 2}) {
    const size_t other = stratum + step;
    if (other < kStratumCount && strata_[other].reaches(time)) return strata_[other].stack;
  }
  return unknown_;
}

}  // namespace perfpipe::waits
