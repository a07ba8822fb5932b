#include "views/tables/interval_sums.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "profile/wording.h"

namespace perfpipe::tables {
namespace {

using Intervals = std::vector<IntervalSums::Interval>;

// Recordings that lie days apart must not give a line for each interval between them.
void add_empty_intervals(Intervals& intervals, u64 from, u64 to) {
  constexpr u64 kLongestRun = 100;
  if (to > from + kLongestRun) return intervals.push_back({from, to - from});
  for (u64 number = from; number < to; ++number) intervals.push_back({number});
}

}  // namespace

void IntervalSums::add(const profile::Admitted& sample) {
  if (!sample.time)
    throw UsageError(
        "--interval needs each sample's time, which this input lacks; psym --merge drops it");
  start_ = sample.start;
  const auto [task, places] = labels_.split(sample.stack);
  const u64 row = RowKey{task, labels_.running(places)}.packed();
  const auto cell = [&](u64 number) -> Cell& { return cells_[{number, sample.part, row}]; };
  // A sample that is older than the first to be read counts for the first interval.
  const auto number_at = [this](u64 time) { return (std::max(time, start_) - start_) / length_; };

  const u64 begin = *sample.time;
  const u64 end = begin + std::min(sample.duration, ~begin);
  const u64 first = number_at(begin);
  const u64 last = sample.duration == 0 ? first : number_at(end - 1);
  // Where samples are counted rather than timed, a wait counts where it began.
  if (first == last || sample.weight != profile::Weight(sample.duration)) {
    cell(first).sum += {sample.weight, sample.count};
    return;
  }
  cell(first).sum += {profile::Weight(start_ + (first + 1) * length_ - begin), sample.count};
  cell(last).sum += {profile::Weight(end - (start_ + last * length_)), 0};
  ++cell(first + 1).more_waits;
  --cell(last).more_waits;
}

IntervalSums::Interval IntervalSums::sum_up(u64 number,
                                            const HashMap<u64, RowSums::Sum>& sums) const {
  Interval interval{number};
  std::vector<Share> shares;
  for (const auto& [row, sum] : sums) {
    interval.sum += sum;
    if (!sum.weight.is_zero()) shares.push_back({RowKey::unpacked(row), sum.weight});
  }
  interval.leaders.resize(std::min(shares.size(), kLeaders));
  std::partial_sort_copy(shares.begin(), shares.end(), interval.leaders.begin(),
                         interval.leaders.end(), [this](const Share& a, const Share& b) {
                           return a.weight != b.weight ? a.weight > b.weight
                                                       : labels_.comes_before(a.key, b.key);
                         });
  return interval;
}

Intervals IntervalSums::intervals(const profile::Profile& profile, bool whole_recording) const {
  const HashSet<u32> parts(profile.parts.begin(), profile.parts.end());
  std::vector<std::pair<Key, Cell>> cells;
  for (const auto& [key, cell] : cells_) {
    if (parts.contains(std::get<1>(key))) cells.emplace_back(key, cell);
  }
  if (cells.empty()) return {};
  const auto number_of = [](const std::pair<Key, Cell>& cell) { return std::get<0>(cell.first); };
  std::ranges::sort(cells, {}, number_of);

  Intervals intervals;
  std::map<u64, i64> waits;  // by row
  u64 number = whole_recording ? 0 : number_of(cells.front());
  for (auto next = cells.begin(); next != cells.end(); ++number) {
    if (waits.empty()) {
      add_empty_intervals(intervals, number, number_of(*next));
      number = number_of(*next);
    }
    if (intervals.size() + (number_of(*next) - number) >= kMostIntervals) {
      throw UsageError("--interval would give over {} lines; take longer intervals, or less --time",
                       with_commas(profile::Weight(kMostIntervals)));
    }
    HashMap<u64, RowSums::Sum> sums;
    for (; next != cells.end() && number_of(*next) == number; ++next) {
      const u64 row = std::get<2>(next->first);
      sums[row] += next->second.sum;
      if (next->second.more_waits != 0 && (waits[row] += next->second.more_waits) == 0)
        waits.erase(row);
    }
    for (const auto& [row, count] : waits) sums[row].weight += profile::Weight(count * length_);
    intervals.push_back(sum_up(number, sums));
  }
  if (whole_recording && profile.span && profile.span->last > start_) {
    add_empty_intervals(intervals, number, (profile.span->last - 1 - start_) / length_ + 1);
  }
  return intervals;
}

}  // namespace perfpipe::tables
