#include "base/range_index.h"

#include <gtest/gtest.h>

#include <random>

namespace perfpipe::elf {
namespace {

using Index = RangeIndex<int>;

TEST(RangeIndex, FindsTheInnermostRangeAndThenWhatIsAroundIt) {
  const Index index({{10, 50, 1}, {20, 30, 2}, {20, 30, 3}, {60, 70, 4}});
  EXPECT_EQ(index.find(9), nullptr);
  EXPECT_EQ(index.find(10)->value, 1);
  EXPECT_EQ(index.find(29)->value, 3);
  EXPECT_EQ(index.find(30)->value, 1);
  EXPECT_EQ(index.find(50), nullptr);
  EXPECT_EQ(index.next(20)->value, 4);
  EXPECT_EQ(index.next(60), nullptr);
  EXPECT_EQ(Index().find(0), nullptr);
}

TEST(RangeIndex, AgreesWithALinearSearchHoweverRangesOverlap) {
  std::mt19937 dice(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Index::Range> ranges;
    for (int value = 0; value < 12; ++value) {
      const u64 start = dice() % 40;
      ranges.push_back({start, start + dice() % 20, value});
    }
    const Index index(ranges);
    for (u64 address = 0; address < 60; ++address) {
      const Index::Range* best = nullptr;
      for (const Index::Range& range : ranges) {
        if (address < range.start || address >= range.end) continue;
        if (best == nullptr || range.start > best->start ||
            (range.start == best->start && range.end <= best->end)) {
          best = &range;
        }
      }
      const Index::Range* found = index.find(address);
      ASSERT_EQ(found != nullptr ? found->value : -1, best != nullptr ? best->value : -1);
    }
  }
}

}  // namespace
}  // namespace perfpipe::elf
