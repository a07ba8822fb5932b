#include "stacks/waits/sightings.h"

#include <cmath>

namespace perfpipe::waits {
namespace {

// Lengths up to this one are all alike, since a look at a thread can stretch its wait that much.
constexpr u64 kShortestRanked = 125 * kMicrosecond;
constexpr double kRanksPerDoubling = 2;
// Being one rank apart counts for as much as being this far apart in time.
constexpr u64 kTimePerRank = 100 * kMillisecond;

u64 time_apart(u64 one, u64 other) { return std::max(one, other) - std::min(one, other); }

// A far longer wait would have been seen anyway, so it says nothing of where the short ones are.
u64 longest_stand_in(int rank) {
  return static_cast<u64>(4 * kShortestRanked * std::exp2(rank / kRanksPerDoubling)) +
         4 * kMillisecond;
}

}  // namespace

int rank_of(u64 length) {
  const double ratio = static_cast<double>(std::max(length, kShortestRanked)) / kShortestRanked;
  return static_cast<int>(kRanksPerDoubling * std::log2(ratio));
}

void Sightings::forget_before(u64 time) {
  std::erase_if(seen_, [&](const Sighting& seen) { return seen.time + kReach < time; });
}

// The search goes outwards in time, until nothing further off could be better.
const Sighting* Sightings::nearest(u64 time, int rank) const {
  const u64 longest = longest_stand_in(rank);
  const Sighting* best = nullptr;
  u64 least_distance = kEndOfTime;
  const auto search = [&](auto seen, auto end) {
    for (; seen != end; ++seen) {
      const u64 apart = time_apart(seen->time, time);
      if (apart > std::min(kReach, least_distance)) return;
      // The kernel samples every so many switches, which can keep step with a loop of waits.
      const int doubt = std::abs(seen->rank - rank) + (seen->stack.is_from_switch ? 1 : 0);
      const u64 distance = apart + kTimePerRank * doubt;
      if (seen->length > longest || distance >= least_distance) continue;
      least_distance = distance;
      best = &*seen;
    }
  };
  const auto later = std::ranges::lower_bound(seen_, time, {}, &Sighting::time);
  search(later, seen_.end());
  search(std::make_reverse_iterator(later), seen_.rend());
  return best;
}

bool Sightings::recurs_across(const Sighting& sighting, u64 time) const {
  const auto is_alike = [&](const Sighting& other) {
    return time_apart(other.time, time) <= kReach && other.stack.has_sites_of(sighting.stack);
  };
  const auto later = std::ranges::lower_bound(seen_, time, {}, &Sighting::time);
  return sighting.time < time
             ? std::any_of(later, seen_.end(), is_alike)
             : std::any_of(std::make_reverse_iterator(later), seen_.rend(), is_alike);
}

}  // namespace perfpipe::waits
