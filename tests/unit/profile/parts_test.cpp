#include <gtest/gtest.h>

#include "base/error.h"
#include "profile/event_name.h"
#include "profile/events.h"
#include "profile/interner.h"
#include "profile/weight.h"

namespace perfpipe::profile {
namespace {

std::string reread(std::string_view text) {
  const std::optional<Weight> weight = Weight::parse(text);
  return weight ? weight->text() : "refused";
}

TEST(Weight, ReadsWholeNumbersDecimalsAndExponents) {
  EXPECT_EQ(reread("007"), "7");
  EXPECT_EQ(reread("12.50"), "12.5");
  EXPECT_EQ(reread("100."), "100");
  EXPECT_EQ(reread("1.25e+06"), "1250000");
  EXPECT_EQ(reread("5E-3"), "0.005");
  EXPECT_EQ(reread("0.29999999999999993"), "0.3");
  EXPECT_EQ(reread("100000000000000000000000000000"), "100000000000000000000000000000");
}

TEST(Weight, RefusesAllElse) {
  for (const char* text :
       {"", ".", "-1", "1,5", "1.2.3", "0x10", "1e", "e5", "nan", "1e30", "1e999"}) {
    EXPECT_EQ(reread(text), "refused") << text;
  }
}

TEST(Weight, NeverWrapsAround) {
  Weight weight = *Weight::parse("2e29");
  EXPECT_THROW(weight += weight, Error);
}

TEST(Interner, KeepsNumbersAndBytesAsItGrows) {
  Interner interner;
  const Bytes first = interner[interner.intern("0")];
  for (int round = 0; round < 2; ++round) {
    for (u32 number = 0; number < 10000; ++number) {
      ASSERT_EQ(interner.intern(std::to_string(number)), number);
    }
  }
  EXPECT_EQ(first.data(), interner[0].data());
  EXPECT_EQ(interner[interner.intern("")], "");
}

TEST(EventName, HalvesShareAFamily) {
  EXPECT_EQ(family_of("cpu_core/cycles/"), "cycles");
  EXPECT_EQ(family_of("cpu_atom/cycles/ppp"), "cycles:ppp");
  EXPECT_EQ(family_of("cpu_core/cycles:u/"), "cycles:u");
  EXPECT_EQ(family_of("armv8_cortex_a53/instructions,period=9/u"), "instructions:u");
  for (const char* event :
       {"cpu_core/event=0x3c/", "cpu_core/r3c/", "uncore_imc_0/reads/", "a:b"}) {
    EXPECT_EQ(family_of(event), event);
  }
}

TEST(EventName, BareNameLosesOnlyModifiersAndSettings) {
  EXPECT_EQ(bare_name_of("cpu-clock:ppp"), "cpu-clock");
  EXPECT_EQ(bare_name_of("cpu-clock/freq=99/u"), "cpu-clock");
  EXPECT_EQ(bare_name_of("cpu/mem-loads,ldlat=30/P"), "cpu/mem-loads/");
  EXPECT_EQ(bare_name_of("sched:sched_switch"), "sched:sched_switch");
}

TEST(Events, ReadingsCountOnlyInRecordingsWithoutSamples) {
  Events events;
  events.sampled("faults").samples = 1;
  events.read("faults").samples = 10;
  events.end_recording();
  events.read("faults").samples = 100;
  EXPECT_EQ(events.take_one("faults", Log("test")).samples, 101);
}

}  // namespace
}  // namespace perfpipe::profile
