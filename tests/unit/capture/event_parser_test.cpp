// Events against the attrs that they must give, on a made-up sysfs and tracefs.
#include "record/events/event_parser.h"

#include <gmock/gmock.h>
#include <linux/hw_breakpoint.h>

#include "record/events/attributes.h"
#include "record/events/generic_events.h"
#include "record/session/plan.h"
#include "support/scratch_tree.h"

namespace perfpipe::recorder {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Events : public ::testing::Test {
 protected:
  void add_core_pmu(const std::string& name, const std::string& type, const std::string& cpus) {
    const std::string pmu = "pmus/" + name;
    tree_.write(pmu + "/type", type + "\n");
    if (!cpus.empty()) tree_.write(pmu + "/cpus", cpus + "\n");
    tree_.write(pmu + "/format/event", "config:0-7,32-35\n");
    tree_.write(pmu + "/format/umask", "config:8-15\n");
    tree_.write(pmu + "/format/inv", "config:23\n");
    tree_.write(pmu + "/format/ldlat", "config1:0-15\n");
    tree_.write(pmu + "/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n");
    tree_.write(pmu + "/events/instructions", "event=0xc0\n");
  }
  void make_plain() { add_core_pmu("cpu", "4", ""); }
  void make_hybrid() {
    add_core_pmu("cpu_core", "4", "0-1");
    add_core_pmu("cpu_atom", "10", "2-3");
  }
  void add_tracepoint(const std::string& path, const std::string& id) {
    tree_.write("tracing/events/" + path + "/id", id + "\n");
  }

  std::vector<Event> parse(std::string_view list) const {
    return parse_events(list,
                        {Pmu::all_in(tree_.root() + "/pmus"), Tracefs(tree_.root() + "/tracing")});
  }
  perf_event_attr attr(std::string_view name) const { return parse(name).at(0).attr; }

  // "NAME TYPE:CONFIG" for each event.
  std::vector<std::string> summary(std::string_view list) const {
    std::vector<std::string> lines;
    for (const Event& event : parse(list)) {
      lines.push_back(fmt::format("{} {}:{:x}", event.name, event.attr.type, event.attr.config));
    }
    return lines;
  }

  perf_event_attr configured(std::string_view name, const Sampling& sampling = {},
                             const KernelSupport& support = {}) const {
    Event event = parse(name).at(0);
    configure(event, sampling, support);
    return event.attr;
  }

 private:
  test::ScratchTree tree_;
};

TEST_F(Events, GenericAndRaw) {
  make_plain();
  EXPECT_THAT(summary("cycles,branch-misses,ref-cycles,cs,task-clock,r1a8"),
              ElementsAre("cycles 0:0", "branch-misses 0:5", "ref-cycles 0:9", "cs 1:3",
                          "task-clock 1:1", "r1a8 4:1a8"));
  EXPECT_THAT(summary("L1-dcache-load-misses,LLC-stores,dTLB-prefetch-misses,l1i-miss"),
              ElementsAre("L1-dcache-load-misses 3:10000", "LLC-stores 3:102",
                          "dTLB-prefetch-misses 3:10203", "l1i-miss 3:10001"));
}

TEST_F(Events, EveryListedNameMeansItself) {
  for (const GenericEvent& event : generic_events()) {
    EXPECT_EQ(attr(event.name).type, event.type) << event.name;
    EXPECT_EQ(attr(event.name).config, event.config) << event.name;
  }
}

TEST_F(Events, TermsFillTheirBits) {
  make_plain();
  EXPECT_EQ(attr("cpu/event=0x3c1,umask=2,inv/").config, 0x3008002c1U);
  EXPECT_EQ(attr("cpu/config=0x1234/").config, 0x1234U);
  EXPECT_EQ(attr("cpu/r1a8/").config, 0x1a8U);
  EXPECT_EQ(attr("mem-loads").config1, 3U);
  EXPECT_EQ(attr("cpu/mem-loads,ldlat=30/").config1, 30U);
  EXPECT_THAT(summary("cpu/instructions,inv/u,cpu/event=1,name=mine/,cpu/cycles/"),
              ElementsAre("cpu/instructions,inv/u 4:8000c0", "mine 4:1", "cpu/cycles/ 0:0"));
}

TEST_F(Events, Modifiers) {
  make_plain();
  const perf_event_attr user = attr("cycles:upp");
  EXPECT_TRUE(!user.exclude_user && user.exclude_kernel && user.exclude_hv && user.exclude_guest);
  EXPECT_EQ(user.precise_ip, 2U);
  const perf_event_attr kernel = attr("cpu/event=1/k");
  EXPECT_TRUE(kernel.exclude_user && !kernel.exclude_kernel);
  const perf_event_attr both = attr("{cycles:u}:k");
  EXPECT_TRUE(!both.exclude_user && !both.exclude_kernel);
}

TEST_F(Events, Breakpoints) {
  const std::vector<Event> events = parse("mem:0x1000,mem:4096/8:w:u,mem:0x2000:x");
  ASSERT_EQ(events.size(), 3U);
  const auto described = [&](size_t index) {
    const perf_event_attr& attr = events[index].attr;
    return std::vector<u64>{attr.type, attr.bp_addr, attr.bp_len, attr.bp_type};
  };
  EXPECT_THAT(described(0), ElementsAre(PERF_TYPE_BREAKPOINT, 0x1000, 4, HW_BREAKPOINT_RW));
  EXPECT_THAT(described(1), ElementsAre(PERF_TYPE_BREAKPOINT, 0x1000, 8, HW_BREAKPOINT_W));
  EXPECT_THAT(described(2), ElementsAre(PERF_TYPE_BREAKPOINT, 0x2000, 8, HW_BREAKPOINT_X));
  EXPECT_TRUE(events[1].attr.exclude_kernel);
}

TEST_F(Events, TracepointsByPattern) {
  add_tracepoint("sched/sched_switch", "300");
  add_tracepoint("sched/sched_wakeup", "301");
  add_tracepoint("irq/softirq_entry", "16");
  EXPECT_THAT(summary("sched:*,irq:softirq_entry:k"),
              ElementsAre("sched:sched_switch 2:12c", "sched:sched_wakeup 2:12d",
                          "irq:softirq_entry:k 2:10"));
  const perf_event_attr attr = configured("sched:sched_switch");
  EXPECT_TRUE(!attr.freq && attr.sample_period == 1 && (attr.sample_type & PERF_SAMPLE_RAW) != 0);
}

TEST_F(Events, MissingTracefsSaysWhatToMount) {
  const auto parse_unmounted = [] { parse_events("sched:sched_switch", {{}, Tracefs("")}); };
  EXPECT_THAT(parse_unmounted, ThrowsMessage<Error>(HasSubstr("mount -t tracefs")));
}

TEST_F(Events, HybridCpusGetAnEventForEachKindOfCore) {
  make_hybrid();
  EXPECT_THAT(summary("instructions:u,LLC-loads,r3c,cpu-clock,cpu_atom/cycles/"),
              ElementsAre("cpu_core/instructions/u 0:400000001",
                          "cpu_atom/instructions/u 0:a00000001", "cpu_core/LLC-loads/ 3:400000002",
                          "cpu_atom/LLC-loads/ 3:a00000002", "cpu_core/r3c/ 4:3c",
                          "cpu_atom/r3c/ 10:3c", "cpu-clock 1:0", "cpu_atom/cycles/ 0:a00000000"));
  EXPECT_THAT(parse("cycles")[1].cpus, ElementsAre(2, 3));
}

TEST_F(Events, HybridGroupsStayOnOneKindOfCore) {
  make_hybrid();
  std::vector<std::string> members;
  for (const Event& event : parse("{cycles,faults}")) {
    members.push_back(fmt::format("{} {} {}", event.name, event.group_size, event.cpus.at(0)));
  }
  EXPECT_THAT(members, ElementsAre("cpu_core/cycles/ 2 0", "faults 0 0", "cpu_atom/cycles/ 2 2",
                                   "faults 0 2"));
}

TEST_F(Events, NonsenseIsAUsageError) {
  make_plain();
  for (const char* list : {"",
                           "cycles,",
                           "cyclez",
                           "cycles:z",
                           "cycles:pppp",
                           "{cycles",
                           "{}",
                           "{{cs}}",
                           "cs}",
                           "r",
                           "iTLB-stores",
                           "cpu/umask=256/",
                           "cpu/what=1/",
                           "cpu/event=x/",
                           "cpu/event=1",
                           "gpu/e=1/",
                           "mem:",
                           "mem:0x10:wx",
                           "mem:0x10/y",
                           "//",
                           "/"}) {
    EXPECT_THROW(parse(list), UsageError) << list;
  }
}

TEST_F(Events, TheDefaultCopiesStacksAt997Hz) {
  const perf_event_attr attr = configured("cycles");
  EXPECT_TRUE(attr.freq && attr.use_clockid && attr.clockid == CLOCK_MONOTONIC);
  EXPECT_EQ(attr.sample_freq, 997U);
  EXPECT_EQ(attr.sample_stack_user, 32768U);
  EXPECT_EQ(attr.sample_max_stack, 127U);
}

TEST_F(Events, ATermOutranksTheOptionsAndAFixedPeriodIsNotSampled) {
  const perf_event_attr attr = configured("faults/period=50/", {.frequency = 99});
  EXPECT_TRUE(!attr.freq && attr.sample_period == 50);
  EXPECT_EQ(attr.sample_type & PERF_SAMPLE_PERIOD, 0U);
}

TEST_F(Events, WithoutPrivilegesOnlyAnExplicitRequestIncludesTheKernel) {
  const perf_event_attr plain = configured("cycles", {}, {.kernel_mode = false});
  EXPECT_TRUE(plain.exclude_kernel && plain.exclude_callchain_kernel);
  EXPECT_FALSE(configured("cycles:k", {}, {.kernel_mode = false}).exclude_kernel);
}

TEST(Rate, FollowsTheRing) {
  EXPECT_EQ(frequency_for_ring(2 << 20, {}), 997U);
  EXPECT_EQ(frequency_for_ring(256 << 10, {}), 139U);
  EXPECT_EQ(frequency_for_cpus(32, {}), 997U);
  EXPECT_EQ(frequency_for_cpus(128, {}), 249U);
  EXPECT_EQ(frequency_for_cpus(128, {.call_graph = CallGraph::kFramePointers}), 997U);
  EXPECT_EQ(frequency_for_ring(256 << 10, {.call_graph = CallGraph::kFramePointers}), 997U);
}

}  // namespace
}  // namespace perfpipe::recorder
