#include "views/flame/time_grid.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "views/flame/timeline.h"

namespace perfpipe::flame {
namespace {

using Sums = std::map<std::pair<u32, i64>, double>;  // by stack and bucket

struct Happening {
  u32 stack;
  i64 start;  // from the origin
  i64 duration;
};

// This works out each bucket by itself. A moment weighs 1.
Sums sums_by_hand(const std::vector<Happening>& happenings, i64 width) {
  Sums sums;
  for (const auto& [stack, start, duration] : happenings) {
    const i64 first = start / width - (start % width < 0 ? 1 : 0);
    if (duration == 0) sums[{stack, first}] += 1;
    for (i64 at = first; duration != 0 && at * width < start + duration; ++at) {
      sums[{stack, at}] += static_cast<double>(std::min(start + duration, (at + 1) * width) -
                                               std::max(start, at * width));
    }
  }
  return sums;
}

RC_GTEST_PROP(TimeGrid, EachBucketHoldsWhatFellInIt, ()) {
  constexpr u64 kOrigin = 1'000'000'000'007;
  const i64 scale = *rc::gen::element<i64>(1, 15'625, 999'983, 1'000'000'000);
  const auto in_range = [](i64 from, i64 to) {
    return *rc::gen::resize(100, rc::gen::inRange(from, to));
  };
  TimeGrid grid(kOrigin);
  std::vector<Happening> happenings(*rc::gen::inRange(1, 40));
  for (Happening& next : happenings) {
    next = {static_cast<u32>(in_range(0, 3)), in_range(-300, 900) * scale,
            std::max<i64>(in_range(-600, 600), 0) * scale};
    if (next.duration == 0) grid.add_moment({next.stack, 0}, kOrigin + next.start, 1);
    grid.add_wait({next.stack, 0}, kOrigin + next.start, next.duration);
  }

  Sums sums;
  for (const TimeGrid::Run& run : grid.runs()) {
    for (i64 at = 0; at < run.length; ++at) sums[{run.series.stack, run.first + at}] += run.weight;
  }
  RC_ASSERT(sums == sums_by_hand(happenings, static_cast<i64>(grid.width())));
  RC_ASSERT(grid.bucket_count() <= TimeGrid::kMostBuckets);
}

TEST(Timeline, WidensBucketsToKeepWithinItsLimit) {
  constexpr u32 kStacks = 500;
  Frames frames;
  profile::Profile profile;
  TimelineBuilder builder;
  u64 total = 0;
  for (u32 stack = 0; stack < kStacks; ++stack) {
    const u32 frame = frames.of_name(std::to_string(stack));
    for (u64 bucket = 0; bucket < 500; ++bucket) {
      const u64 weight = 1 + bucket;
      builder.add(
          {.stack = {&frame, 1}, .weight = profile::Weight(weight), .time = bucket * 1'000'000});
      total += weight;
    }
    profile.stacks.add({&frame, 1}, profile::Weight(1));
  }
  Stacks stacks(frames, profile, nullptr, false);
  const Timeline timeline = builder.take(std::array{0U}, stacks).value_or(Timeline());

  EXPECT_EQ(timeline.width, 2'000'000U);
  EXPECT_LE(timeline.runs.size(), Timeline::kMostRuns);
  for (const TimeGrid::Run& run : timeline.runs) total -= static_cast<u64>(run.weight) * run.length;
  EXPECT_EQ(total, 0U);
}

}  // namespace
}  // namespace perfpipe::flame
