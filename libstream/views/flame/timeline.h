#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/admitted.h"
#include "views/flame/stacks.h"
#include "views/flame/time_grid.h"

namespace perfpipe::flame {

// A timeline says when each stack of a graph had its weight, and on which thread.
struct Timeline {
  // The busiest threads have a lane each, and the rest share the last.
  static constexpr size_t kMostThreads = 32;
  // Buckets are widened until there are no more runs than these allow.
  static constexpr size_t kMostRuns = 200'000;
  static constexpr size_t kMoreRunsForEachSeries = 2;

  struct Lane {
    std::optional<i32> tid;
    std::string name;
  };

  i64 offset = 0;  // nanoseconds from the first sample of the input to bucket 0
  u64 width = 0;   // of a bucket, in nanoseconds
  i64 buckets = 0;
  std::vector<Lane> lanes;
  std::vector<TimeGrid::Run> runs;  // in order of their row in Stacks, their lane and their time
};

// This watches the samples on their way into a profile.
class TimelineBuilder {
 public:
  void add(const profile::Admitted& sample);
  // The result is empty unless all of the profile's weight has a time, and they fill several
  // buckets.
  std::optional<Timeline> take(std::span<const u32> parts, Stacks& stacks);

 private:
  // A thread is kept apart for each event.
  struct Thread {
    u32 part;
    i32 tid;
    std::string comm = {};
    u64 comm_time = 0;
    double running = 0;
    double waiting = 0;
    u64 moments = 0;  // samples that are not waits
  };

  // The result has the threads of these parts, the busiest first.
  std::vector<Thread> ranked_threads(std::span<const u32> parts) const;

  profile::StackTable stacks_;
  HashMap<std::pair<u32, i32>, u32> thread_ids_;
  std::vector<Thread> threads_;
  HashSet<u32> untimed_parts_;
  std::optional<TimeGrid> grid_;
};

}  // namespace perfpipe::flame
