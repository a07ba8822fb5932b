#include "code/typeflow/term.h"

#include <gtest/gtest.h>

#include <random>

#include "types.h"

namespace perfpipe::typeflow {
namespace {

class TermTest : public testing::Test, protected Examples {
 protected:
  static Term into(const Type* type, i64 offset) {
    return Term::pointer_to(*type) + Term::number(offset);
  }
};

bool admits(const Term& term, i64 value) {
  return term.is_exact() ? value == term.offset : (value - term.offset) % term.stride == 0;
}

TEST_F(TermTest, ArithmeticAdmitsEveryValueThatCanArise) {
  std::mt19937 random(1);
  const auto small = [&] { return static_cast<i64>(random() % 25) - 12; };
  for (int round = 0; round < 5000; ++round) {
    const Term a{.offset = small(), .stride = small()};
    const Term b{.offset = small(), .stride = small()};
    const i64 x = a.offset + a.stride * small();
    const i64 y = b.offset + b.stride * small();
    SCOPED_TRACE(describe(a) + " and " + describe(b));
    ASSERT_TRUE(admits(a + b, x + y));
    ASSERT_TRUE(admits(a - b, x - y));
    ASSERT_TRUE(admits(a * b, x * y));
    ASSERT_TRUE(admits(meet(a, b), x) && admits(meet(a, b), y));
  }
}

TEST_F(TermTest, MultiplesOfOneUnknownAddUp) {
  const Term i{.symbol = 1};
  const Term j{.symbol = 2};
  EXPECT_EQ((i * Term::number(8) - i).stride, 7);
  EXPECT_EQ((i * Term::number(8) - j).stride, 1);
}

TEST_F(TermTest, AMeetKeepsOnlyWhatBothPathsShare) {
  EXPECT_EQ(describe(meet(into(row, 16), into(row, 104))), "(row*)+0x10 + 88k");
  EXPECT_EQ(describe(meet(into(row, 24), into(row, 32))), "(row*)+0x18 + 8k");
  EXPECT_EQ(describe(meet(into(row, 8), into(pair, 0))), "(pair*)+0x0");
  EXPECT_EQ(describe(meet(Term::number(0), into(pair, 0))), "(pair*)+0x0");
  EXPECT_EQ(describe(meet(into(row, 24), into(row, 56))), "unknown");
  EXPECT_EQ(describe(meet(into(row, 0), into(pair, 0))), "unknown");
  EXPECT_EQ(describe(meet(Term::image(0x4000), Term::image(0x5000))), "unknown");
}

TEST_F(TermTest, TheDistanceToAnotherObjectLeadsOutOfThisOne) {
  const Term moved = into(pair, 0) + (into(row, 0) - into(pair, 0));
  EXPECT_FALSE(moved.is(Term::Base::kObject));
  EXPECT_EQ(describe(into(pair, 8) + (into(pair, 0) - into(pair, 0))), "(pair*)+0x8 + 16k");
}

TEST_F(TermTest, DwarfOverridesTrackingOnlyWhereTheyDisagree) {
  EXPECT_EQ(describe(refine(into(row, 8), into(pair, 0))), "(row*)+0x8");
  EXPECT_EQ(describe(refine(into(row, 88), into(row, 0))), "(row*)+0x0 + 88k");
  EXPECT_EQ(describe(refine(into(packet, 0), into(pair, 0))), "(pair*)+0x0");
}

}  // namespace
}  // namespace perfpipe::typeflow
