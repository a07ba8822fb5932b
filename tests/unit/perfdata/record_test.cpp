#include "decoded.h"
#include "support/sample_recordings.h"

namespace perfpipe::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

TEST(Records, OnlyNewKindsAreUnknown) {
  const Decoded decoded = decode(with_everything().file());
  EXPECT_THAT(decoded.of_type("unknown"),
              ElementsAre(HasSubstr(R"("kind":"feature","number":200,"size":8)"),
                          HasSubstr(R"("kind":"record","number":63,"size":40)")));
  EXPECT_THAT(decoded.of_type("feature"), SizeIs(35));
  EXPECT_THAT(decoded.of_type("damage"), SizeIs(0));
}

TEST(Records, FieldsAreWhereTheLayoutsPutThem) {
  const std::vector<std::string> lines = decode(with_everything().file()).lines();
  for (const char* part : {
           R"("start":"0x1000","len":8192,"pgoff":"0x3000","maj":8,"min":1,"ino":99,)",
           R"("ino_generation":3,"prot":"r-xp","flags":"0x2","mode":"user","path":"/bin/app")",
           R"("fork","pid":9,"ppid":7,"tid":9,"ptid":8,"by_pid":7,"by_tid":7,"time":50)",
           R"("lost","id":1,"lost":12)",
           R"("addr":"0xffff0000","len":64,"ksym_type":1,"unregister":true,"name":"bpf_prog_1")",
           R"("namespaces":[{"name":"net","dev":4,"ino":4026}])",
           R"("old_bytes":"61","new_bytes":"626364")",
           R"("auxtrace","size":24,)",
           R"("cpu_map","cpus":[0,2])",
           R"("kind":"scale","id":1,"scale":0.5)",
           R"("build_id","pid":-1,"mode":"user","build_id":"abcd","path":"/bin/app")",
           R"("cpus":[{"core":4,"socket":5}],"dies":["0"],"die_of_cpu":[6])",
           R"("clockid":1,"wall_clock_ns":2000,"clockid_time_ns":20)",
           R"("id":5,"tag":"4142434445464748","name":"probe")",
       }) {
    EXPECT_THAT(lines, Contains(HasSubstr(part)));
  }
}

TEST(Records, AMapMayHaveABuildIdForItsInode) {
  RecordingBuilder b;
  const Packer start = b.pack().w32(7).w32(7).words({0x1000, 16, 0}).text("\x03", 4);
  b.data =
      b.timed(PERF_RECORD_MMAP2, Packer(start).text("\x01\x02\x03", 20).w32(1).w32(1).text("/a"), 5,
              7, PERF_RECORD_MISC_MMAP_BUILD_ID | PERF_RECORD_MISC_MMAP_DATA);
  EXPECT_THAT(decode(b.file()).of_type("mmap2").at(0),
              AllOf(HasSubstr(R"("build_id":"010203","prot":"r--s")"), HasSubstr(R"("data":true)"),
                    Not(HasSubstr("ino"))));
}

TEST(Records, AnIdOfAnImpossibleSizeIdentifiesNothing) {
  RecordingBuilder b;
  const Packer map = b.pack().w32(7).w32(7).words({0x1000, 16, 0}).w32(254).w32(1).words({99, 3});
  b.data = b.timed(PERF_RECORD_MMAP2, Packer(map).w32(5).w32(2).text("/a"), 5, 7,
                   PERF_RECORD_MISC_MMAP_BUILD_ID);
  b.features[2] =
      b.record(0, b.pack().w32(-1).text("\xab", 20).text("\x20", 4).text("/b"), 2 | 1 << 15);
  const auto decoded = decode(b.file());
  EXPECT_THAT(decoded.of_type("mmap2").at(0),
              AllOf(HasSubstr(R"("maj":254,"min":1,"ino":99)"), Not(HasSubstr("build_id"))));
  EXPECT_THAT(decoded.lines(), Contains(HasSubstr(R"("build_id":"","path":"/b")")));
}

TEST(Records, TheOldestBuildIdsHaveNoPid) {
  RecordingBuilder b;
  b.features[2] = b.record(0, b.pack().text("\xab", 24).text("[kernel.kallsyms]"), 1);
  EXPECT_THAT(decode(b.file()).of_type("feature"),
              is_one_line_with(R"("path":"[kernel.kallsyms]")"));
}

TEST(Names, ComeFromTheAttrWhereNoneIsStored) {
  const std::vector<std::pair<EventSpec, std::string>> cases = {
      {{.type = PERF_TYPE_HARDWARE, .config = 0}, "cycles"},
      {{.type = PERF_TYPE_HARDWARE, .config = u64{8} << 32 | 1, .flags = {4, 6}}, "instructions:k"},
      {{.type = PERF_TYPE_HW_CACHE, .config = 0x10002}, "LLC-load-misses"},
      {{.type = PERF_TYPE_RAW, .config = 0x1c2}, "r1c2"},
      {{.type = 11, .config = 4, .flags = {5, 6}}, "pmu11/config=0x4/u"},
  };
  for (const auto& [event, name] : cases) {
    EXPECT_THAT(decode(RecordingBuilder{.events = {event}}.file()).of_type("attr"),
                is_one_line_with(R"("event":")" + name + '"'));
  }
}

TEST(Names, InPipeModeTheAttrWaitsForItsName) {
  RecordingBuilder b;
  b.data =
      b.mmap2("/module.ko", 0) + b.record(78, b.pack().words({2, 1}).text("mine")) + b.sample(5);
  EXPECT_THAT(
      decode(b.pipe()).lines(),
      ElementsAre(HasSubstr("header"), HasSubstr(R"("attr","event":"mine")"), HasSubstr("mmap2"),
                  HasSubstr("event_update"), HasSubstr(R"("sample","event":"mine")")));
}

TEST(Samples, EveryFieldIsNamed) {
  EXPECT_EQ(
      decode(with_full_samples().file()).of_type("sample").at(1),
      R"({"type":"sample","event":"page-faults","pid":7,"tid":8,"cgroup":9,"time":130,"cpu":3,)"
      R"("period":5,"mode":"user","ip":"0x1000","exact_ip":true,"addr":"0xadd",)"
      R"("read":[{"event":"page-faults","delta":30,"value":130,"id":1,"lost":0}],)"
      R"("id":1,"stream_id":11,"time_enabled":20,"time_running":10,"raw":"01020304","hw_idx":6,)"
      R"("branches":[{"from":"0xf0","to":"0xf1","mispredicted":true,"cycles":300,"kind":"call",)"
      R"("counters":"0xc"}],"weight":1,"weight2":2,"weight3":3,"data_src":"0x442",)"
      R"("mem":{"op":["load"],"level":["hit","l2"]},"transaction":"0x77",)"
      R"("regs_intr":{"abi":"i386","sp":"0x5","ip":"0x6"},"phys_addr":"0xbeef",)"
      R"("data_page_size":4096,"code_page_size":8192,"aux_size":8,)"
      R"("regs":{"abi":"x86_64","sp":"0x7ff0","ip":"0x1000"},"user_stack":"7374",)"
      R"("callchain":["user","0x1000"]})");
}

TEST(Samples, ThePeriodIsTheAttrsUnlessTheyHaveOne) {
  RecordingBuilder b{.events = {{.period = 77, .sample_type = PERF_SAMPLE_IP}}};
  b.data = b.record(PERF_RECORD_SAMPLE, b.pack().w64(0x10));
  EXPECT_THAT(decode(b.file()).of_type("sample"),
              is_one_line_with(R"("pid":-1,"tid":-1,"period":77)"));
}

TEST(Samples, AnEmptyBranchStackMayOrMayNotHaveItsIndex) {
  RecordingBuilder b{.events = {{.sample_type = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT,
                                 .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX}}};
  b.data = b.record(PERF_RECORD_SAMPLE, b.pack().words({0, 44})) +
           b.record(PERF_RECORD_SAMPLE, b.pack().words({0, 6, 55}));
  EXPECT_THAT(decode(b.file()).of_type("sample"),
              ElementsAre(HasSubstr(R"("weight":44)"), HasSubstr(R"("weight":55)")));
}

TEST(Samples, RegistersAreNamedEvenIfTheMachineIsNot) {
  RecordingBuilder b{.events = {{.sample_type = PERF_SAMPLE_REGS_USER, .register_mask = 0xff0fff}}};
  b.data = b.record(PERF_RECORD_SAMPLE, b.pack().words(std::vector<u64>(21, 2)));
  EXPECT_THAT(decode(b.file(false)).of_type("sample"), is_one_line_with(R"("abi":"x86_64")"));
}

class ReadGroup : public ::testing::Test {
 protected:
  // Of the second member.
  std::vector<u64> deltas() const {
    std::vector<u64> found;
    for (const std::string& line : decode(b_.file()).of_type("sample")) {
      constexpr std::string_view kStart = R"({"event":"page-faults","delta":)";
      found.push_back(std::stoull(line.substr(line.find(kStart) + kStart.size())));
    }
    return found;
  }

  void add(u64 time, u32 tid, u64 cpu, u64 faults) {
    b_.data += b_.record(
        PERF_RECORD_SAMPLE,
        b_.pack().w32(7).w32(tid).words({time, 10 + cpu, 2, time, 10 + cpu, faults, 20 + cpu}));
  }

  static constexpr u64 kFields =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ;
  static constexpr u64 kFormat = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
  RecordingBuilder b_{.events = {{.sample_type = kFields, .read_format = kFormat, .ids = {10, 11}},
                                 {.config = PERF_COUNT_SW_PAGE_FAULTS,
                                  .sample_type = kFields,
                                  .read_format = kFormat,
                                  .ids = {20, 21}}}};
};

TEST_F(ReadGroup, DeltasArePerIdAndInTimeOrder) {
  add(30, 8, 0, 9);
  add(10, 7, 0, 5);
  add(20, 7, 1, 100);
  EXPECT_THAT(deltas(), ElementsAre(5, 100, 4));
}

TEST_F(ReadGroup, InheritedCountersArePerThread) {
  b_.events[0].flags.push_back(EventSpec::kInherit);
  add(10, 7, 0, 5);
  add(20, 8, 0, 9);
  add(30, 7, 0, 6);
  EXPECT_THAT(deltas(), ElementsAre(5, 9, 1));
}

}  // namespace
}  // namespace perfpipe::testing
