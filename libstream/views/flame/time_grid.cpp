#include "views/flame/time_grid.h"

#include <algorithm>
#include <tuple>

namespace perfpipe::flame {

void TimeGrid::add_moment(Series series, u64 time, double weight) {
  make_room_for(time);
  cells_[{series, bucket_of(time)}].weight += weight;
}

void TimeGrid::add_wait(Series series, u64 start, u64 duration) {
  const u64 end = start + std::min(duration, ~start);
  if (end == start) return;
  make_room_for(start);
  make_room_for(end - 1);
  open_waits(series, start, 1);
  open_waits(series, end, -1);
}

void TimeGrid::open_waits(Series series, u64 time, i64 count) {
  const i64 bucket = bucket_of(time);
  const u64 rest_of_bucket = origin_ + static_cast<u64>(bucket + 1) * width_ - time;
  cells_[{series, bucket}] +=
      {static_cast<double>(count) * static_cast<double>(rest_of_bucket), count};
}

void TimeGrid::make_room_for(u64 time) {
  earliest_ = std::min(earliest_, time);
  latest_ = std::max(latest_, time);
  while (bucket_count() > (cell_count() < kManyCells ? kMostBuckets : kEnoughBuckets)) {
    merge_bucket_pairs();
  }
}

i64 TimeGrid::bucket_of(u64 time) const {
  return time >= origin_ ? static_cast<i64>((time - origin_) / width_)
                         : -1 - static_cast<i64>((origin_ - time - 1) / width_);
}

void TimeGrid::merge_bucket_pairs() {
  for (auto [key, cell] : std::exchange(cells_, {})) {
    // Waits that open in the first of a pair cover all of the second.
    if (key.bucket % 2 == 0) {
      cell.weight += static_cast<double>(cell.opened_waits) * static_cast<double>(width_);
    }
    cells_[{key.series, key.bucket >> 1}] += cell;
  }
  width_ *= 2;
}

size_t TimeGrid::buckets_used_by(u32 thread) const {
  HashSet<i64> buckets;
  for (const auto& [key, cell] : cells_) {
    if (key.series.thread == thread) buckets.insert(key.bucket);
  }
  return buckets.size();
}

std::vector<TimeGrid::Run> TimeGrid::runs() const {
  std::vector<std::pair<Key, Cell>> cells(cells_.begin(), cells_.end());
  std::ranges::sort(cells, {}, [](const auto& cell) {
    return std::tuple(cell.first.series.stack, cell.first.series.thread, cell.first.bucket);
  });

  std::vector<Run> runs;
  const auto append = [&runs](const Run& run) {
    if (run.length <= 0 || run.weight <= 0) return;
    Run* last = runs.empty() ? nullptr : &runs.back();
    if (last && last->series == run.series && last->weight == run.weight &&
        last->first + last->length == run.first) {
      last->length += run.length;
    } else {
      runs.push_back(run);
    }
  };
  // Every wait closes within its own series, so none is open when the next series starts.
  i64 open = 0;
  i64 next_bucket = 0;
  for (const auto& [key, cell] : cells) {
    const double covered = static_cast<double>(open) * static_cast<double>(width_);
    append({key.series, next_bucket, key.bucket - next_bucket, covered});
    append({key.series, key.bucket, 1, covered + cell.weight});
    open += cell.opened_waits;
    next_bucket = key.bucket + 1;
  }
  return runs;
}

}  // namespace perfpipe::flame
