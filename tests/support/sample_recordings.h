// Recordings that hold one of everything: the subject of property tests and the seeds of fuzzing.
#pragma once

#include "event/cpu_mode.h"
#include "support/recording_builder.h"

namespace perfpipe::testing {

inline constexpr u64 kTracepointId = 42;

// The payload is a pid at 8, a name at 12, two shorts at 20 and the place of a path at 24.
inline std::string tracepoint_format(
    const std::string& print_format = R"x("pid=%d %s %s", REC->pid, REC->name, __get_str(path))x") {
  return "name: open\nID: 42\nformat:\n"
         "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
         "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
         "\tfield:int pid;\toffset:8;\tsize:4;\tsigned:1;\n"
         "\tfield:char name[8];\toffset:12;\tsize:8;\tsigned:0;\n"
         "\tfield:u16 pair[2];\toffset:20;\tsize:4;\tsigned:0;\n"
         "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n\n"
         "print fmt: " +
         print_format + "\n";
}

inline std::string tracepoint_payload(const RecordingBuilder& b, i32 pid,
                                      u32 path_place = 8 << 16 | 28) {
  return b.pack()
      .w16(kTracepointId)
      .w16(0)
      .w32(7)
      .w32(pid)
      .text("sh")
      .w16(1)
      .w16(2)
      .w32(path_place)
      .text("/etc");
}

inline EventSpec tracepoint_event() {
  return {.type = PERF_TYPE_TRACEPOINT,
          .config = kTracepointId,
          .sample_type = EventSpec::kUsualFields | PERF_SAMPLE_RAW,
          .ids = {2}};
}

inline std::string tracepoint_sample(const RecordingBuilder& b, u64 time,
                                     const std::string& payload) {
  return b.record(
      PERF_RECORD_SAMPLE,
      b.pack().raw(b.sample(time, 7, {}, 2).substr(8)).w32(payload.size()).raw(payload));
}

// Has every field that can stand beside the usual event's.
inline EventSpec full_event() {
  return {.config = PERF_COUNT_SW_PAGE_FAULTS,
          .sample_type = (PERF_SAMPLE_MAX - 1) & ~(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_IDENTIFIER),
          .read_format = PERF_FORMAT_MAX - 1,
          .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | 1 << 19,
          .register_mask = 0x180,
          .ids = {1}};
}

inline std::string full_sample(const RecordingBuilder& b, u64 time) {
  const u64 branch_flags = b.bits(1, 0, 1) | b.bits(300, 4, 16) | b.bits(PERF_BR_CALL, 20, 4);
  const u64 data_source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L2);
  Packer body = b.pack().w64(0x1000).w32(7).w32(8).words({time, 0xadd, 1, 11}).w32(3).w32(0).w64(5);
  body.words({1, 20, 10, time, 1, 0});                     // a read group of one
  body.words({2, kUserMarker, 0x1000});                    // call chain
  body.w32(4).raw("\x01\x02\x03\x04");                     // raw
  body.words({1, 6, 0xf0, 0xf1, branch_flags, 0xc});       // branch stack
  body.words({PERF_SAMPLE_REGS_ABI_64, 0x7ff0, 0x1000});   // the user's registers
  body.w64(16).text("stack", 16).w64(2);                   // of which two bytes are valid
  body.words({0x0003'0002'0000'0001, data_source, 0x77});  // weights, source, transaction
  body.words({PERF_SAMPLE_REGS_ABI_32, 0x5, 0x6});         // interrupted registers
  body.words({0xbeef, 9, 4096, 8192, 8, 0});               // address, cgroup, page sizes, AUX
  return b.record(PERF_RECORD_SAMPLE, body, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP);
}

inline RecordingBuilder with_full_samples(RecordingBuilder b = {}) {
  b.events = {full_event()};
  b.features[3] = b.pack().str("host");
  b.features[6] = b.pack().str("x86_64");
  b.data = full_sample(b, 100) + full_sample(b, 130);
  return b;
}

// One of each of the kernel's types, besides samples.
inline std::string kernel_records(const RecordingBuilder& b) {
  const auto task = [&b] { return b.pack().w32(7).w32(8); };
  const std::string family = b.pack().w32(9).w32(7).w32(9).w32(8).w64(50);
  const std::vector<std::pair<u32, std::string>> bodies = {
      {PERF_RECORD_MMAP, task().words({0x1000, 16, 0}).text("/old")},
      {PERF_RECORD_LOST, b.pack().words({1, 12})},
      {PERF_RECORD_EXIT, family},
      {PERF_RECORD_THROTTLE, b.pack().words({50, 1, 2})},
      {PERF_RECORD_UNTHROTTLE, b.pack().words({50, 1, 2})},
      {PERF_RECORD_FORK, family},
      {PERF_RECORD_READ, task().w64(33)},
      {PERF_RECORD_AUX, b.pack().words({64, 128, 1})},
      {PERF_RECORD_ITRACE_START, task()},
      {PERF_RECORD_LOST_SAMPLES, b.pack().w64(4)},
      {PERF_RECORD_SWITCH, ""},
      {PERF_RECORD_SWITCH_CPU_WIDE, task()},
      {PERF_RECORD_NAMESPACES, task().words({1, 4, 4026})},
      {PERF_RECORD_KSYMBOL, b.pack().w64(0xffff0000).w32(64).w16(1).w16(1).text("bpf_prog_1")},
      {PERF_RECORD_BPF_EVENT, b.pack().w16(1).w16(0).w32(5).raw("ABCDEFGH")},
      {PERF_RECORD_CGROUP, b.pack().w64(9).text("/web")},
      {PERF_RECORD_TEXT_POKE, b.pack().w64(0xffff0000).w16(1).w16(3).raw("abcd")},
      {PERF_RECORD_AUX_OUTPUT_HW_ID, b.pack().w64(3)},
      {63, "new kind"},
  };
  std::string records =
      b.comm("app", 50) + b.mmap2("/bin/app", 50) + b.deferred_chain(50, 9, 1, {0x10});
  for (const auto& [type, body] : bodies) records += b.timed(type, body, 50);
  return records;
}

inline std::string build_id_entry(const RecordingBuilder& b, u32 type) {
  return b.record(type, b.pack().w32(-1).text("\xab\xcd", 20).text("\x02", 4).text("/bin/app"),
                  PERF_RECORD_MISC_USER | 1 << 15);
}

// One of each of the types that perf adds, besides those that only frame or carry others.
inline std::string recorder_records(const RecordingBuilder& b) {
  const std::vector<std::pair<u32, std::string>> bodies = {
      {65, b.pack().w64(0).text("cycles")},
      {69, b.pack().words({1, 1, 0, 2, ~u64{0}})},
      {70, b.pack().w32(1).w32(0).w64(0xa)},
      {72, b.pack().w32(1).w32(2).w32(3).w32(7).w32(8).w32(1).words({0x10, 50}).text("overflow")},
      {73, b.pack().words({1, 7}).text("app", 16)},
      {74, b.pack().w16(1).w16(1).w16(4).w32(0b101)},
      {75, b.pack().words({1, 1, 1000})},
      {76, b.pack().w64(1).w32(0).w32(0).words({5, 20, 10})},
      {77, b.pack().words({1, 50})},
      {78, b.pack().words({1, 1, std::bit_cast<u64>(0.5)})},
      {79, b.pack().words({31, 2, 3})},
      {82, ""},
      {84, b.pack().text("probe", 512).w64(1).text("version", 64).text("1", 256)},
      {85, b.pack().w64(50).w32(1).w16(17).w16(0).raw("ab")},
      {86, b.pack().w64(50).w32(1).w16(17).w16(2).raw("ab")},
      {32774, b.pack().words({1, 0, 77})},
  };
  std::string records = build_id_entry(b, 67);
  records +=
      b.record(71, b.pack().words({24, 0, 1}).w32(0).w32(7).w32(1).w32(0)) + std::string(24, 'x');
  for (const auto& [type, body] : bodies) records += b.record(type, body);
  return records;
}

inline void add_every_feature(RecordingBuilder& b) {
  const auto one = [&b] { return b.pack().w32(1); };
  auto& f = b.features;
  f[2] = build_id_entry(b, 0);
  for (const unsigned number : {3, 4, 5, 6, 8, 9, 36}) f[number] = b.pack().str("word");
  f[7] = b.pack().w32(1).w32(1);
  for (const unsigned number : {10, 23}) f[number] = b.pack().w64(1);
  f[11] = b.pack().w32(2).str("perf").str("record");
  f[13] = one().str("0").w32(1).str("0").w32(4).w32(5).w32(1).str("0").w32(6);
  f[14] = one().w32(0).words({100, 50}).str("0");
  f[15] = f[19] = "";
  f[16] = one().w32(4).str("cpu");
  f[17] = one().str("{anon_group}").w32(0).w32(2);
  f[18] = b.pack().words({1, 400, 48});
  f[20] = one().w32(1).w32(1).w32(64).w32(8).w32(4).str("Data").str("32K").str("0");
  f[21] = b.pack().words({10, 90});
  f[22] = b.pack().words({1, 4096, 1, 0, 3, 3, 0b111});
  f[25] = one().w32(80).w32(0).w64(0).w32(2).w32(5).text("ABCDEFGH", 56).text("probe", 16);
  f[26] = one().w32(5).w32(3).raw("btf");
  f[27] = one().w32(1).w32(3).w32(4).w32(4096);
  f[28] = one().str("branches").str("32");
  f[29] = one().w32(1).words({2000, 20});
  f[30] = one().str("cpu_core").str("0");
  f[31] = one().w32(1).str("branches").str("32").str("cpu_core");
  f[32] = b.pack().w32(17).w32(1).w32(0).w32(1).w32(0).str("SMT").str("1").str("0");
  f[33] = b.pack().w32(62).w32(0);
  f[34] = b.pack().w32(64);
  f[35] = one().words({0x1000, 4096}).w32(0).raw("\x01\x02");
  f[200] = "new kind";
}

inline RecordingBuilder with_everything(RecordingBuilder b = {}) {
  b.events = {EventSpec(), tracepoint_event()};
  add_every_feature(b);
  b.features[1] = b.tracing_data("fs", tracepoint_format());
  b.features[12] = b.event_names({"clock", "fs:open"});
  b.data = recorder_records(b) + kernel_records(b) + b.sample(70, 7, {kUserMarker, 0x1000}) +
           tracepoint_sample(b, 60, tracepoint_payload(b, -2)) + b.round();
  return b;
}

}  // namespace perfpipe::testing
