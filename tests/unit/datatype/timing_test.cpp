#include "views/datatype/timing.h"

#include <gtest/gtest.h>

namespace perfpipe::datatype {
namespace {

Timing timing_of(Fields attr, bool exact_ip = false) {
  attr.add("event", "renamed");
  const Record record("attr", attr);
  Sample sample;
  sample.event = "renamed";
  sample.exact_ip = exact_ip;
  return event_kind(sample, record.as<EventAttr>()).timing;
}

TEST(Timing, SoftwareEventsAreJudgedByKindWhateverTheirPrecision) {
  EXPECT_EQ(timing_of({{"pmu_type", 1}, {"config", 0}, {"precise_ip", 3}}), Timing::kTimer);
  EXPECT_EQ(timing_of({{"pmu_type", 1}, {"config", 2}}), Timing::kFault);
  EXPECT_EQ(timing_of({{"pmu_type", 1}, {"config", 3}}), Timing::kNone);
}

TEST(Timing, HardwareIsExactOnlyWhereTheSampleSaysSo) {
  EXPECT_EQ(timing_of({{"pmu_type", 4}, {"precise_ip", 2}}, true), Timing::kPrecise);
  EXPECT_EQ(timing_of({{"pmu_type", 4}, {"precise_ip", 1}}), Timing::kOneLate);
  EXPECT_EQ(timing_of({{"pmu_type", 4}}), Timing::kNone);
}

TEST(Timing, ABreakpointOnCodeIsNoAccess) {
  EXPECT_EQ(timing_of({{"pmu_type", 5}, {"bp_type", 2}}), Timing::kWatchpoint);
  EXPECT_EQ(timing_of({{"pmu_type", 5}, {"bp_type", 4}}), Timing::kNone);
}

}  // namespace
}  // namespace perfpipe::datatype
