#include "stacks/waits/short_waits.h"

#include <cmath>

namespace perfpipe::waits {
namespace {

constexpr WaitState kWaitStates[] = {WaitState::kBlocked, WaitState::kRunnable};

// Lengths up to this one are all alike, since a look at a thread can stretch its wait that much.
constexpr u64 kShortestRanked = 125 * kMicrosecond;
constexpr double kRanksPerDoubling = 2;
// Being one rank apart counts for as much as being this far apart in time.
constexpr u64 kTimePerRank = 100 * kMillisecond;

int rank_of(u64 length) {
  const double ratio = static_cast<double>(std::max(length, kShortestRanked)) / kShortestRanked;
  return static_cast<int>(kRanksPerDoubling * std::log2(ratio));
}

// A far longer wait would have been seen anyway, so it says nothing of where the short ones are.
u64 longest_stand_in(int rank) {
  return static_cast<u64>(4 * kShortestRanked * std::exp2(rank / kRanksPerDoubling)) +
         4 * kMillisecond;
}

}  // namespace

void Wait::charge_to(const Ledger& ledger) const {
  for (const WaitState state : kWaitStates) ledger.charge(part(state), state, stack);
}

void ShortWaits::add(Wait wait, const Ledger& ledger) {
  const int rank = rank_of(wait.exposure);
  if (wait.stack.is_known()) {
    wait.charge_to(ledger);
    seen_.push_back({wait.span.time, wait.exposure, rank, std::move(wait.stack)});
    return;
  }
  for (const WaitState state : kWaitStates) {
    if (const Span part = wait.part(state); part.length != 0) unseen_[{rank, state}].add(part);
  }
}

void ShortWaits::settle_before(u64 time, const Ledger& ledger) {
  const Stack unknown;
  for (auto& entry : unseen_) {
    entry.second.take_before(time, [&](Span span) {
      const Stack* stack = stack_for(span.time, entry.first.first);
      ledger.charge(span, entry.first.second, stack != nullptr ? *stack : unknown);
    });
  }
  std::erase_if(unseen_, [](const auto& entry) { return entry.second.total() == 0; });
  std::erase_if(seen_, [&](const Sighting& seen) { return seen.time + kReach < time; });
}

bool ShortWaits::has_stack_for(const Wait& wait) const {
  return stack_for(wait.span.time, rank_of(wait.exposure)) != nullptr;
}

// The search goes outwards in time, until nothing further off could be better.
const Stack* ShortWaits::stack_for(u64 time, int rank) const {
  const u64 longest = longest_stand_in(rank);
  const Stack* best = nullptr;
  u64 least_distance = kEndOfTime;
  const auto search = [&](auto seen, auto end) {
    for (; seen != end; ++seen) {
      const u64 apart = std::max(time, seen->time) - std::min(time, seen->time);
      if (apart > std::min(kReach, least_distance)) return;
      // The kernel samples every so many switches, which can keep step with a loop of waits.
      const int doubt = std::abs(seen->rank - rank) + (seen->stack.is_from_switch ? 1 : 0);
      const u64 distance = apart + kTimePerRank * doubt;
      if (seen->length > longest || distance >= least_distance) continue;
      least_distance = distance;
      best = &seen->stack;
    }
  };
  const auto later = std::ranges::lower_bound(seen_, time, {}, &Sighting::time);
  search(later, seen_.end());
  search(std::make_reverse_iterator(later), seen_.rend());
  return best;
}

}  // namespace perfpipe::waits
