#include <sys/mman.h>

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/names.h"
#include "formats/perfdata/records.h"

namespace perfpipe::perfdata {
namespace {

struct KernelReader : FieldReader {
  u16 misc;
  const Event* event;

  void flag(const char* name, u16 misc_bit) { add_if(name, (misc & misc_bit) != 0); }
  void task() {
    int32("pid");
    int32("tid");
  }
};

void map_range(KernelReader& r) {
  r.task();
  r.hex64("start");
  r.uint64("len");
  r.hex64("pgoff");
}

void map_object(KernelReader& r) {
  r.add("mode", name_of(static_cast<CpuMode>(r.misc & PERF_RECORD_MISC_CPUMODE_MASK)));
  r.flag("data", PERF_RECORD_MISC_MMAP_DATA);
  r.text("path");
}

void mmap(KernelReader& r) {
  map_range(r);
  map_object(r);
}

void mmap2(KernelReader& r) {
  map_range(r);
  // Some kernels let the flag leak from another event's record. An impossible size gives that away.
  const Bytes identity = r.in.rest();
  if ((r.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0 && !identity.empty() &&
      static_cast<u8>(identity.front()) <= BuildId::kRecordedSize) {
    const u8 size = r.in.read<u8>("build id size");
    r.skip(3);
    const Bytes id = r.in.take(BuildId::kRecordedSize, "build_id").substr(0, size);
    if (!id.empty()) r.add("build_id", to_hex(id));
  } else {
    r.uint32("maj");
    r.uint32("min");
    r.uint64("ino");
    r.uint64("ino_generation");
  }
  const u32 prot = r.in.read<u32>("prot");
  const u32 flags = r.in.read<u32>("flags");
  r.add("prot",
        std::string{(prot & PROT_READ) != 0 ? 'r' : '-', (prot & PROT_WRITE) != 0 ? 'w' : '-',
                    (prot & PROT_EXEC) != 0 ? 'x' : '-', (flags & MAP_SHARED) != 0 ? 's' : 'p'});
  r.add("flags", Hex{flags});
  map_object(r);
}

void lost(KernelReader& r) {
  r.uint64("id");
  r.uint64("lost");
  r.flag("data", PERF_RECORD_MISC_MMAP_DATA);
}

void comm(KernelReader& r) {
  r.task();
  r.text("comm");
  r.flag("exec", PERF_RECORD_MISC_COMM_EXEC);
}

void exit(KernelReader& r) {
  for (const char* name : {"pid", "ppid", "tid", "ptid"}) r.int32(name);
  // The first kernels ended here, and the recorder's own forks have their time in the trailer only.
  const u64 time = r.in.empty() ? 0 : r.in.read<u64>("time");
  if (r.event == nullptr || r.event->trailer_time_back == 0) r.add("time", time);
}

void fork(KernelReader& r) {
  exit(r);
  r.flag("synthesized", PERF_RECORD_MISC_FORK_EXEC);
}

void throttle(KernelReader& r) {
  for (const char* name : {"time", "id", "stream_id"}) r.uint64(name);
}

void read(KernelReader& r) {
  r.task();
  const u64 format = r.event != nullptr ? r.event->attr.read_format : 0;
  const auto optional = [&r, format](u64 bit, const char* name) {
    if ((format & bit) != 0) r.uint64(name);
  };
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  const u64 count = is_group ? r.in.read<u64>("count") : r.uint64("value");
  optional(PERF_FORMAT_TOTAL_TIME_ENABLED, "time_enabled");
  optional(PERF_FORMAT_TOTAL_TIME_RUNNING, "time_running");
  const auto identity = [&optional] {
    optional(PERF_FORMAT_ID, "id");
    optional(PERF_FORMAT_LOST, "lost");
  };
  if (!is_group) return identity();
  r.add("values", r.objects(count, [&identity](FieldReader& r) {
    r.uint64("value");
    identity();
  }));
}

void aux(KernelReader& r) {
  r.uint64("aux_offset");
  r.uint64("aux_size");
  r.hex64("flags");
}

void itrace_start(KernelReader& r) { r.task(); }

void lost_samples(KernelReader& r) {
  constexpr u16 kDroppedByBpf = 1 << 15;
  r.uint64("lost");
  r.flag("filtered", kDroppedByBpf);
}

void context_switch(KernelReader& r) {
  r.flag("out", PERF_RECORD_MISC_SWITCH_OUT);
  r.flag("preempt", PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
}

void switch_cpu_wide(KernelReader& r) {
  r.int32("next_prev_pid");
  r.int32("next_prev_tid");
  context_switch(r);
}

void namespaces(KernelReader& r) {
  static constexpr Names kKinds{"net uts ipc pid user mnt cgroup"};
  r.task();
  u64 index = 0;
  r.add("namespaces", r.objects64([&index](FieldReader& r) {
    r.add("name", kKinds.of(index++));
    r.uint64("dev");
    r.uint64("ino");
  }));
}

void ksymbol(KernelReader& r) {
  r.hex64("addr");
  r.uint32("len");
  r.uint16("ksym_type");
  r.add_if("unregister", (r.in.read<u16>("flags") & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0);
  r.text("name");
}

void bpf_event(KernelReader& r) {
  r.uint16("bpf_type");
  r.uint16("flags");
  r.uint32("prog_id");
  r.add("tag", to_hex(r.in.take(8, "tag")));
}

void cgroup(KernelReader& r) {
  r.uint64("cgroup");
  r.text("path");
}

void text_poke(KernelReader& r) {
  r.hex64("addr");
  const u16 old_size = r.in.read<u16>("old_len");
  const u16 new_size = r.in.read<u16>("new_len");
  r.add("old_bytes", to_hex(r.in.take(old_size, "old_bytes")));
  r.add("new_bytes", to_hex(r.in.take(new_size, "new_bytes")));
}

void aux_output_hw_id(KernelReader& r) { r.uint64("hw_id"); }

void callchain_deferred(KernelReader& r) {
  r.hex64("cookie");
  r.add("callchain", r.patterns64(r.in.read<u64>("callchain size"), "callchain"));
}

struct KernelHandler {
  std::string_view type;
  void (*read)(KernelReader&);
};

// The rows are in the order of their numbers, from 1.
constexpr std::array<KernelHandler, 22> kKernelHandlers = {{
    {"mmap", mmap},
    {"lost", lost},
    {"comm", comm},
    {"exit", exit},
    {"throttle", throttle},
    {"unthrottle", throttle},
    {"fork", fork},
    {"read", read},
    {"sample", nullptr},
    {"mmap2", mmap2},
    {"aux", aux},
    {"itrace_start", itrace_start},
    {"lost_samples", lost_samples},
    {"switch", context_switch},
    {"switch_cpu_wide", switch_cpu_wide},
    {"namespaces", namespaces},
    {"ksymbol", ksymbol},
    {"bpf_event", bpf_event},
    {"cgroup", cgroup},
    {"text_poke", text_poke},
    {"aux_output_hw_id", aux_output_hw_id},
    {"callchain_deferred", callchain_deferred},
}};

// Adds what the trailer says and the body did not.
void add_trailer(const RawRecord& raw, const Event& event, Fields& fields) {
  Cursor in = raw.body();
  if (event.trailer_size == 0 || in.remaining() < event.trailer_size) return;
  in.take(in.remaining() - event.trailer_size, "body");
  const auto add = [&fields](const char* name, auto value) {
    if (fields[name].is_null()) fields.add(name, value);
  };
  const Attr& attr = event.attr;
  if (attr.samples(PERF_SAMPLE_TID)) {
    // The trailer names the task that was running, which need not be the one the record is about.
    for (const auto& [name, if_other] : {std::pair("pid", "by_pid"), std::pair("tid", "by_tid")}) {
      const i32 id = in.read<i32>(name);
      add(name, id);
      if (fields[name].to_i64() != id) fields.add(if_other, id);
    }
  }
  if (attr.samples(PERF_SAMPLE_TIME)) add("time", in.read<u64>("time"));
  if (attr.samples(PERF_SAMPLE_ID)) add("id", in.read<u64>("id"));
  if (attr.samples(PERF_SAMPLE_STREAM_ID)) add("stream_id", in.read<u64>("stream_id"));
  if (attr.samples(PERF_SAMPLE_CPU)) add("cpu", in.split(8, "cpu").read<u32>("cpu"));
  if (attr.samples(PERF_SAMPLE_IDENTIFIER)) add("id", in.read<u64>("id"));
}

}  // namespace

Record unknown_record(std::string_view kind, u64 number, u64 size) {
  return {"unknown", {{"kind", kind}, {"number", number}, {"size", size}}};
}

Record decode_kernel_record(const RawRecord& raw, const Event* event) {
  if (raw.type - 1 >= kKernelHandlers.size() || raw.is_sample()) {
    return unknown_record("record", raw.type, raw.bytes.size());
  }
  const auto& [type, read] = kKernelHandlers[raw.type - 1];
  KernelReader reader{FieldReader(raw.body()), raw.misc, event};
  try {
    read(reader);
  } catch (const Malformed& fault) {
    throw Malformed(raw.offset, "{} record: {}", type, fault.what());
  }
  if (event != nullptr) add_trailer(raw, *event, reader.fields);
  return {std::string(type), std::move(reader.fields)};
}

}  // namespace perfpipe::perfdata
