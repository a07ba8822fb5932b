#include "stacks/waits/short_waits.h"

namespace perfpipe::waits {
namespace {

constexpr WaitState kWaitStates[] = {WaitState::kBlocked, WaitState::kRunnable};

}  // namespace

void Wait::charge_to(const Ledger& ledger) const {
  for (const WaitState state : kWaitStates) ledger.charge(part(state), state, stack);
}

void ShortWaits::add(Wait wait, const Ledger& ledger) {
  if (wait.stack.is_known()) {
    wait.charge_to(ledger);
    seen_.add({wait.span.time, wait.exposure, std::move(wait.stack)});
    return;
  }
  const int rank = rank_of(wait.exposure);
  for (const WaitState state : kWaitStates) {
    if (const Span part = wait.part(state); part.length != 0) unseen_[{rank, state}].add(part);
  }
}

void ShortWaits::settle_before(u64 time, const Ledger& ledger) {
  const Stack unknown;
  for (auto& entry : unseen_) {
    entry.second.take_before(time, [&](Span span) {
      const Sighting* seen = seen_.nearest(span.time, entry.first.first);
      ledger.charge(span, entry.first.second, seen != nullptr ? seen->stack : unknown);
    });
  }
  std::erase_if(unseen_, [](const auto& entry) { return entry.second.total() == 0; });
  seen_.forget_before(time);
}

}  // namespace perfpipe::waits
