#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/names.h"
#include "formats/perfdata/records.h"
#include "formats/tracepoint/tracing_data.h"

namespace perfpipe::perfdata {
namespace {

struct RecorderReader : FieldReader {
  u16 misc;
};

void event_type(RecorderReader& r) {
  r.hex64("config");
  r.text("name");
}

void tracing_data(RecorderReader& r) {
  r.fields =
      tracepoint::TracingData::parse(r.in.split(r.in.read<u32>("size"), "tracing data")).describe();
}

void build_id(RecorderReader& r) { read_build_id(r, r.misc, true); }

void id_index(RecorderReader& r) {
  const u64 count = r.in.read<u64>("count");
  r.add("entries", r.objects(count, [](FieldReader& r) {
    r.uint64("id");
    for (const char* name : {"index", "cpu", "tid"}) r.int64(name);
  }));
  if (count == 0 || r.in.remaining() < count * 2 * sizeof(u64)) return;
  r.add("guests", r.objects(count, [](FieldReader& r) {
    r.int64("machine_pid");
    r.int64("vcpu");
  }));
}

void auxtrace_info(RecorderReader& r) {
  r.uint32("kind");
  r.skip(4);
  r.add("private", r.patterns64(r.in.remaining() / sizeof(u64), "private"));
}

void auxtrace(RecorderReader& r) {
  r.uint64("size");
  r.uint64("aux_offset");
  r.hex64("reference");
  for (const char* name : {"index", "tid", "cpu"}) r.int32(name);
}

void auxtrace_error(RecorderReader& r) {
  r.uint32("kind");
  r.uint32("code");
  for (const char* name : {"cpu", "pid", "tid"}) r.int32(name);
  const u32 format = r.in.read<u32>("format");
  r.hex64("ip");
  if (format >= 1) r.uint64("time");
  r.text("message", 64);
  if (format < 2 || r.in.remaining() < 2 * sizeof(u32)) return;
  r.int32("machine_pid");
  r.int32("vcpu");
}

void thread_map(RecorderReader& r) {
  r.add("threads", r.objects64([](FieldReader& r) {
    r.int64("tid");
    r.add("comm", r.in.padded_string(16, "comm"));
  }));
}

Array cpus_in_mask(FieldReader& r) {
  const u16 count = r.in.read<u16>("word count");
  const bool is_wide = r.in.read<u16>("word size") == sizeof(u64);
  if (is_wide) r.skip(4);
  Array cpus;
  for (unsigned index = 0; index < count; ++index) {
    u64 word = is_wide ? r.in.read<u64>("mask") : r.in.read<u32>("mask");
    for (; word != 0; word &= word - 1) {
      cpus.emplace_back(index * (is_wide ? 64 : 32) + std::countr_zero(word));
    }
  }
  return cpus;
}

// -1 stands for any CPU.
void cpu_map(RecorderReader& r) {
  enum Kind : u16 { kList, kMask, kRange };
  const auto cpu = [](FieldReader& r) { return static_cast<std::int16_t>(r.in.read<u16>("cpu")); };
  const u16 kind = r.in.read<u16>("kind");
  if (kind == kList) r.add("cpus", r.array(r.in.read<u16>("count"), cpu));
  if (kind == kMask) r.add("cpus", cpus_in_mask(r));
  if (kind == kRange) {
    r.add_if("any_cpu", r.in.take(2, "any_cpu").front() != 0);
    r.add("first_cpu", cpu(r));
    r.add("last_cpu", cpu(r));
  }
}

void stat_config(RecorderReader& r) {
  static constexpr Names kTags{"aggr_mode interval scale aggr_level"};
  r.add("terms", r.objects64([](FieldReader& r) {
    r.add("name", kTags.of(r.in.read<u64>("tag")));
    r.uint64("value");
  }));
}

void stat(RecorderReader& r) {
  r.uint64("id");
  r.int32("cpu");
  r.int32("thread");
  for (const char* name : {"value", "time_enabled", "time_running"}) r.uint64(name);
}

void stat_round(RecorderReader& r) {
  static constexpr Names kKinds{"interval final"};
  r.add("kind", kKinds.of(r.in.read<u64>("kind")));
  r.uint64("time");
}

void event_update(RecorderReader& r) {
  static constexpr Names kKinds{"unit scale name cpus"};
  const std::string kind = kKinds.of(r.in.read<u64>("kind"));
  r.add("kind", kind);
  r.uint64("id");
  if (kind == "unit" || kind == "name") r.text(kind.c_str());
  if (kind == "scale") r.add("scale", std::bit_cast<double>(r.in.read<u64>("scale")));
  if (kind == "cpus") cpu_map(r);
}

void time_conv(RecorderReader& r) {
  for (const char* name : {"time_shift", "time_mult", "time_zero"}) r.uint64(name);
  if (r.in.empty()) return;
  r.uint64("time_cycles");
  r.hex64("time_mask");
  r.add("cap_user_time_zero", r.in.read<u8>("cap_user_time_zero") != 0);
  r.add("cap_user_time_short", r.in.read<u8>("cap_user_time_short") != 0);
}

void nothing(RecorderReader& /*unused*/) {}

void bpf_metadata(RecorderReader& r) {
  r.text("program", 512);
  r.add("entries", r.objects64([](FieldReader& r) {
    r.add("key", r.in.padded_string(64, "key"));
    r.add("value", r.in.padded_string(256, "value"));
  }));
}

// What the counters mean, and how wide they are, differs by version.
void schedstat(RecorderReader& r, bool of_domain) {
  r.uint64("time");
  r.uint32("cpu");
  r.uint16("version");
  of_domain ? void(r.uint16("domain")) : r.skip(2);
  r.add("counters", to_hex(r.in.rest()));
}

void simpleperf_event_ids(RecorderReader& r) {
  r.add("entries", r.objects64([](FieldReader& r) {
    r.uint64("attr");
    r.uint64("id");
  }));
}

struct RecorderHandler {
  u32 number;
  std::string_view type;
  void (*read)(RecorderReader&);
};

// Attrs, features, round markers and compressed records only frame or carry other things.
constexpr std::array<RecorderHandler, 20> kRecorderHandlers = {{
    {record_type::kEventType, "event_type", event_type},
    {record_type::kTracingData, "tracing_data", tracing_data},
    {67, "build_id", build_id},
    {69, "id_index", id_index},
    {70, "auxtrace_info", auxtrace_info},
    {record_type::kAuxtrace, "auxtrace", auxtrace},
    {72, "auxtrace_error", auxtrace_error},
    {73, "thread_map", thread_map},
    {74, "cpu_map", cpu_map},
    {75, "stat_config", stat_config},
    {76, "stat", stat},
    {77, "stat_round", stat_round},
    {record_type::kEventUpdate, "event_update", event_update},
    {79, "time_conv", time_conv},
    {record_type::kFinishedInit, "finished_init", nothing},
    {84, "bpf_metadata", bpf_metadata},
    {85, "schedstat_cpu", [](RecorderReader& r) { schedstat(r, false); }},
    {86, "schedstat_domain", [](RecorderReader& r) { schedstat(r, true); }},
    {record_type::kSimpleperfEventIds, "event_id", simpleperf_event_ids},
    {record_type::kSimpleperfTracingData, "tracing_data", tracing_data},
}};

// The numbers and layouts between these two come from proposals, and may have changed since.
bool is_settled(u32 number) {
  return number <= record_type::kCompressed2 || number >= record_type::kFirstOfSimpleperf;
}

}  // namespace

void read_build_id(FieldReader& r, u16 misc, bool has_pid) {
  constexpr u16 kHasSize = 1 << 15;
  r.add("pid", has_pid ? r.in.read<i32>("pid") : -1);
  r.add("mode", name_of(static_cast<CpuMode>(misc & PERF_RECORD_MISC_CPUMODE_MASK)));
  const Bytes id = r.in.take(BuildId::kRecordedSize, "build_id");
  const u8 size = r.in.take(4, "build id size").front();
  // An id with an impossible size identifies nothing.
  const size_t length = (misc & kHasSize) != 0 ? size : id.size();
  r.add("build_id", to_hex(id.substr(0, length <= id.size() ? length : 0)));
  r.text("path");
}

Record decode_recorder_record(const RawRecord& raw) {
  const auto* handler = std::ranges::find(kRecorderHandlers, raw.type, &RecorderHandler::number);
  if (handler != kRecorderHandlers.end()) {
    RecorderReader reader{FieldReader(raw.body()), raw.misc};
    try {
      handler->read(reader);
      return {std::string(handler->type), std::move(reader.fields)};
    } catch (const Malformed& fault) {
      if (is_settled(raw.type)) {
        throw Malformed(raw.offset, "{} record: {}", handler->type, fault.what());
      }
    }
  }
  return unknown_record("record", raw.type, raw.bytes.size());
}

}  // namespace perfpipe::perfdata
