#include "record/events/precision.h"

#include <gtest/gtest.h>

#include "record/events/event_parser.h"

namespace perfpipe::recorder {
namespace {

// These stand in for perf_event_open, by the rules of each driver in arch/x86/events.
bool amd_without_filter(const Event& event) {
  const perf_event_attr& attr = event.attr;
  if (attr.precise_ip == 0) return true;
  return attr.precise_ip <= 2 && !attr.exclude_guest && !attr.exclude_host &&
         !attr.exclude_kernel && !attr.exclude_user && !attr.exclude_hv;
}

bool amd_with_filter(Event event) {
  if ((event.attr.config2 & 1) != 0)
    event.attr.exclude_kernel = event.attr.exclude_user = event.attr.exclude_hv = 0;
  return amd_without_filter(event);
}

bool intel(const Event& /*event*/) { return true; }

perf_event_attr fitted(const std::string& name, const std::function<bool(const Event&)>& kernel) {
  Event event = parse_events(name, EventSources::of_this_machine()).front();
  fit_precision(event, kernel);
  return event.attr;
}

TEST(Precision, IntelKeepsGuestsOut) {
  const perf_event_attr attr = fitted("cycles:uP", intel);
  EXPECT_TRUE(attr.precise_ip == 3 && attr.exclude_guest && attr.config2 == 0);
}

TEST(Precision, AmdIsAskedAgainWithGuests) {
  const perf_event_attr attr = fitted("cycles:p", amd_without_filter);
  EXPECT_TRUE(attr.precise_ip == 1 && !attr.exclude_guest);
  EXPECT_EQ(fitted("cycles:P", amd_without_filter).precise_ip, 2U);
}

TEST(Precision, AmdFiltersModesInSoftwareWhereItCan) {
  const perf_event_attr attr = fitted("cycles:uP", amd_with_filter);
  EXPECT_TRUE(attr.precise_ip == 2 && attr.exclude_kernel && attr.config2 == 1);
  const perf_event_attr older = fitted("cycles:uP", amd_without_filter);
  EXPECT_TRUE(older.precise_ip == 0 && older.exclude_kernel && older.config2 == 0);
}

TEST(Precision, WhatTheUserNamedIsNotGivenUp) {
  EXPECT_TRUE(fitted("cycles:pH", amd_with_filter).exclude_guest);
  EXPECT_EQ(fitted("cycles:ppp", amd_with_filter).precise_ip, 3U);
}

}  // namespace
}  // namespace perfpipe::recorder
