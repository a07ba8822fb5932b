#include "views/flame/timeline.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace perfpipe::flame {
namespace {

// Buckets that hold a sample or two would show the beat of the timer, not the program.
void smooth(TimeGrid& grid, u64 samples_in_first_lane) {
  constexpr u64 kLeastSamplesInBucket = 4;
  while (samples_in_first_lane != 0 && grid.bucket_count() > TimeGrid::kEnoughBuckets &&
         samples_in_first_lane < kLeastSamplesInBucket * grid.buckets_used_by(0)) {
    grid.merge_bucket_pairs();
  }
}

std::vector<TimeGrid::Run> runs_within_limit(TimeGrid& grid) {
  for (;; grid.merge_bucket_pairs()) {
    std::vector<TimeGrid::Run> runs = grid.runs();
    size_t limit = Timeline::kMostRuns;
    for (size_t at = 0; at < runs.size(); ++at) {
      if (at == 0 || runs[at].series != runs[at - 1].series) {
        limit += Timeline::kMoreRunsForEachSeries;
      }
    }
    if (runs.size() <= limit) return runs;
  }
}

}  // namespace

void TimelineBuilder::add(const profile::Admitted& sample) {
  if (sample.weight.is_zero()) return;
  if (!sample.time) {
    untimed_parts_.insert(sample.part);
    return;
  }
  const auto [known, is_new] = thread_ids_.try_emplace({sample.part, sample.tid}, threads_.size());
  if (is_new) threads_.push_back({sample.part, sample.tid});
  Thread& thread = threads_[known->second];
  // A thread goes by its last name, as its first is often its parent's.
  if (*sample.time >= thread.comm_time) {
    thread.comm_time = *sample.time;
    if (thread.comm != sample.comm) thread.comm = sample.comm;
  }

  if (!grid_) grid_.emplace(sample.start);
  const TimeGrid::Series series{stacks_.add(sample.stack, {}), known->second};
  const double weight = sample.weight.to_double();
  (sample.duration == 0 ? thread.running : thread.waiting) += weight;
  if (sample.weight == profile::Weight(sample.duration)) {
    grid_->add_wait(series, *sample.time, sample.duration);
  } else {
    grid_->add_moment(series, *sample.time, weight);
    ++thread.moments;
  }
}

std::vector<TimelineBuilder::Thread> TimelineBuilder::ranked_threads(
    std::span<const u32> parts) const {
  std::map<i32, Thread> by_tid;
  for (const Thread& thread : threads_) {
    if (std::ranges::find(parts, thread.part) == parts.end()) continue;
    const auto [entry, is_new] = by_tid.try_emplace(thread.tid, thread);
    if (is_new) continue;
    Thread& sum = entry->second;
    sum.running += thread.running;
    sum.waiting += thread.waiting;
    sum.moments += thread.moments;
    if (thread.comm_time > sum.comm_time) {
      std::tie(sum.comm, sum.comm_time) = std::tie(thread.comm, thread.comm_time);
    }
  }
  std::vector<Thread> ranked;
  ranked.reserve(by_tid.size());
  for (auto& [tid, thread] : by_tid) ranked.push_back(std::move(thread));
  // Idle threads all wait for as long as the recording lasts, so running counts first.
  std::ranges::stable_sort(ranked, {}, [](const Thread& thread) {
    return std::tuple(thread.tid < 0, -thread.running, -thread.waiting);
  });
  return ranked;
}

std::optional<Timeline> TimelineBuilder::take(std::span<const u32> parts, Stacks& stacks) {
  // The script adds in doubles, and gets each weight as a 64-bit number.
  constexpr u64 kMostWeight = u64{1} << 63;
  const auto is_untimed = [this](u32 part) { return untimed_parts_.contains(part); };
  if (!grid_ || std::ranges::any_of(parts, is_untimed) ||
      stacks.total().after > profile::Weight(kMostWeight)) {
    return std::nullopt;
  }

  Timeline timeline;
  const std::vector<Thread> ranked = ranked_threads(parts);
  HashMap<i32, u32> lanes;
  for (const Thread& thread : ranked) {
    if (thread.tid < 0 || lanes.size() == Timeline::kMostThreads) {
      timeline.lanes.push_back({std::nullopt, lanes.empty() ? "all threads" : "other threads"});
      break;
    }
    lanes.emplace(thread.tid, lanes.size());
    timeline.lanes.push_back({thread.tid, thread.comm});
  }
  TimeGrid& grid = *grid_;
  grid.regroup([&](TimeGrid::Series& series) {
    const Thread& thread = threads_[series.thread];
    if (std::ranges::find(parts, thread.part) == parts.end()) return false;
    const auto lane = lanes.find(thread.tid);
    series = {stacks.row_of(stacks_.stack(series.stack)),
              lane != lanes.end() ? lane->second : static_cast<u32>(lanes.size())};
    return true;
  });
  smooth(grid, ranked.front().moments);
  timeline.runs = runs_within_limit(grid);

  const i64 first = std::ranges::min(timeline.runs, {}, &TimeGrid::Run::first).first;
  for (TimeGrid::Run& run : timeline.runs) {
    run.first -= first;
    timeline.buckets = std::max(timeline.buckets, run.first + run.length);
  }
  if (timeline.buckets < 2) return std::nullopt;
  timeline.width = grid.width();
  timeline.offset = static_cast<i64>(static_cast<u64>(first) * timeline.width);
  return timeline;
}

}  // namespace perfpipe::flame
