#include "formats/perfdata/features.h"

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/field_reader.h"
#include "formats/perfdata/records.h"
#include "formats/tracepoint/tracing_data.h"

namespace perfpipe::perfdata {
namespace {

struct FeatureReader : FieldReader {
  u64 cpu_count;
};

Value string(FeatureReader& r) { return r.read_string("string"); }
Value strings(FeatureReader& r) { return r.read_strings("strings"); }
Value number32(FeatureReader& r) { return r.in.read<u32>("number"); }
Value number64(FeatureReader& r) { return r.in.read<u64>("number"); }
Value present(FeatureReader& /*unused*/) { return true; }

Value tracing_data(FeatureReader& r) { return tracepoint::TracingData::parse(r.in).describe(); }

Value build_ids(FeatureReader& r) {
  // The oldest entries have no pid, which shows as a first path that has lost four letters.
  const bool has_pid =
      r.in.remaining() < 36 || !r.in.rest().substr(36).starts_with("nel.kallsyms]");
  Array entries;
  while (!r.in.empty()) {
    r.skip(sizeof(u32));
    const u16 misc = r.in.read<u16>("build id entry");
    const size_t size = std::max<size_t>(r.in.read<u16>("build id entry"), RawRecord::kHeaderSize);
    const Cursor body = r.in.split(size - RawRecord::kHeaderSize, "build id entry");
    const Cursor rest = std::exchange(r.in, body);
    entries.emplace_back(r.object([=](FieldReader& r) { read_build_id(r, misc, has_pid); }));
    r.in = rest;
  }
  return entries;
}

Value nrcpus(FeatureReader& r) {
  r.uint32("available");
  r.uint32("online");
  return std::move(r.fields);
}

Value event_desc(FeatureReader& r) {
  const u32 count = r.in.read<u32>("event count");
  const u32 attr_size = r.in.read<u32>("attr size");
  return r.objects(count, [attr_size](FieldReader& r) {
    r.in.take(attr_size, "attr");
    const u32 id_count = r.in.read<u32>("id count");
    r.string("name");
    r.add("ids", r.numbers64(id_count, "ids"));
  });
}

// Later versions of perf added parts at the end, where pipe mode may have padding instead.
Value cpu_topology(FeatureReader& r) {
  const u64 cpus = r.cpu_count;
  r.add("packages", r.read_strings("packages"));
  r.add("cores", r.read_strings("cores"));
  if (cpus > 0 && r.in.remaining() >= cpus * 2 * sizeof(u32)) {
    r.add("cpus", r.objects(cpus, [](FieldReader& r) {
      r.int32("core");
      r.int32("socket");
    }));
    if (r.in.remaining() >= (cpus + 2) * sizeof(u32)) {
      r.add("dies", r.read_strings("dies"));
      r.add("die_of_cpu", r.array(cpus, [](FieldReader& r) { return r.in.read<i32>("die"); }));
    }
  }
  return std::move(r.fields);
}

Value numa_topology(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.uint32("node");
    r.uint64("total_kib");
    r.uint64("free_kib");
    r.string("cpus");
  });
}

Value pmu_mappings(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.uint32("pmu_type");
    r.string("name");
  });
}

Value group_desc(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.string("name");
    r.uint32("leader");
    r.uint32("members");
  });
}

Value auxtrace(FeatureReader& r) {
  constexpr size_t kEntrySize = 2 * sizeof(u64);
  const bool has_count = r.in.remaining() % kEntrySize != 0;  // simpleperf leaves it out
  const u64 count = has_count ? r.in.read<u64>("count") : r.in.remaining() / kEntrySize;
  return r.objects(count, [](FieldReader& r) {
    r.uint64("offset");
    r.uint64("size");
  });
}

Value cache(FeatureReader& r) {
  r.in.read<u32>("version");
  return r.objects32([](FieldReader& r) {
    for (const char* name : {"level", "line_size", "sets", "ways"}) r.uint32(name);
    for (const char* name : {"kind", "size", "cpus"}) r.string(name);
  });
}

Value sample_time(FeatureReader& r) {
  r.uint64("first");
  r.uint64("last");
  return std::move(r.fields);
}

Value mem_topology(FeatureReader& r) {
  r.uint64("version");
  r.uint64("block_size");
  r.add("nodes", r.objects64([](FieldReader& r) {
    r.uint64("node");
    r.uint64("size");
    const u64 bits = r.in.read<u64>("block count");
    r.add("block_mask", r.patterns64(bits / 64 + (bits % 64 != 0 ? 1 : 0), "block mask"));
  }));
  return std::move(r.fields);
}

Value bpf_prog_info(FeatureReader& r) {
  constexpr size_t kNameOffset = 64;
  constexpr size_t kNameSize = 16;
  return r.objects32([](FieldReader& r) {
    const u32 info_size = r.in.read<u32>("info size");
    const u64 data_size = r.uint32("data_size");
    r.hex64("arrays");
    Cursor info = r.in.split(info_size, "program info");
    r.in.take(data_size, "program data");
    Cursor start = info;
    r.add("prog_type", start.read<u32>("prog_type"));
    r.add("id", start.read<u32>("id"));
    r.add("tag", to_hex(start.take(8, "tag")));
    if (info.remaining() < kNameOffset + kNameSize) return;
    info.take(kNameOffset, "program info");
    r.add("name", info.padded_string(kNameSize, "name"));
  });
}

Value bpf_btf(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.uint32("id");
    r.in.take(r.uint32("size"), "BTF");
  });
}

Value compressed(FeatureReader& r) {
  for (const char* name : {"version", "method", "level", "ratio", "mmap_len"}) r.uint32(name);
  return std::move(r.fields);
}

Array capabilities(FieldReader& r) {
  return r.objects32([](FieldReader& r) {
    r.string("name");
    r.string("value");
  });
}

Value cpu_pmu_caps(FeatureReader& r) { return capabilities(r); }

Value clock_data(FeatureReader& r) {
  r.uint32("version");
  r.int32("clockid");
  r.uint64("wall_clock_ns");
  r.uint64("clockid_time_ns");
  return std::move(r.fields);
}

Value hybrid_topology(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.string("pmu");
    r.string("cpus");
  });
}

Value pmu_caps(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.add("caps", capabilities(r));
    r.string("pmu");
  });
}

Value cpu_domain_info(FeatureReader& r) {
  const bool has_names = r.uint32("schedstat_version") >= 17;
  r.uint32("max_domains");
  Array cpus;
  while (r.in.remaining() >= 2 * sizeof(u32)) {
    cpus.emplace_back(r.object([has_names](FieldReader& r) {
      r.uint32("cpu");
      r.add("domains", r.objects32([has_names](FieldReader& r) {
        r.uint32("domain");
        if (has_names) r.string("name");
        r.string("mask");
        r.string("cpus");
      }));
    }));
  }
  r.add("cpus", std::move(cpus));
  return std::move(r.fields);
}

Value e_machine(FeatureReader& r) {
  r.uint32("e_machine");
  r.uint32("e_flags");
  return std::move(r.fields);
}

Value memory_ranges(FeatureReader& r) {
  return r.objects32([](FieldReader& r) {
    r.hex64("base");
    r.uint64("length");
    r.int32("node");
    r.add("local_region", r.in.read<u8>("local_region"));
    r.add("remote_region", r.in.read<u8>("remote_region"));
  });
}

struct FeatureHandler {
  std::string_view name;
  Value (*read)(FeatureReader&);
};

// The rows are in the order of their numbers, from 1.
constexpr std::array<FeatureHandler, 36> kFeatureHandlers = {{
    {"tracing_data", tracing_data},
    {"build_id", build_ids},
    {"hostname", string},
    {"osrelease", string},
    {"version", string},
    {"arch", string},
    {"nrcpus", nrcpus},
    {"cpudesc", string},
    {"cpuid", string},
    {"total_mem", number64},
    {"cmdline", strings},
    {"event_desc", event_desc},
    {"cpu_topology", cpu_topology},
    {"numa_topology", numa_topology},
    {"branch_stack", present},
    {"pmu_mappings", pmu_mappings},
    {"group_desc", group_desc},
    {"auxtrace", auxtrace},
    {"stat", present},
    {"cache", cache},
    {"sample_time", sample_time},
    {"mem_topology", mem_topology},
    {"clockid", number64},
    {"dir_format", number64},
    {"bpf_prog_info", bpf_prog_info},
    {"bpf_btf", bpf_btf},
    {"compressed", compressed},
    {"cpu_pmu_caps", cpu_pmu_caps},
    {"clock_data", clock_data},
    {"hybrid_topology", hybrid_topology},
    {"pmu_caps", pmu_caps},
    {"cpu_domain_info", cpu_domain_info},
    {"e_machine", e_machine},
    {"cln_size", number32},
    {"memory_ranges", memory_ranges},
    {"boot_id", string},
}};

// The numbers and layouts after this one come from proposals, and may have changed since.
constexpr u64 kLastSettled = 31;

}  // namespace

Record decode_feature(u64 number, Cursor payload, u64 cpu_count) {
  if (number - 1 < kFeatureHandlers.size()) {
    const auto& [name, read] = kFeatureHandlers[number - 1];
    FeatureReader reader{FieldReader(payload), cpu_count};
    try {
      // perf lists some features that it found nothing to say about.
      const bool is_blank = payload.empty() && read != present && read != build_ids;
      return {"feature", {{"name", name}, {"value", is_blank ? Value() : read(reader)}}};
    } catch (const Malformed& fault) {
      if (number <= kLastSettled)
        throw Malformed(fault.offset(), "feature {}: {}", name, fault.what());
    }
  }
  return unknown_record("feature", number, payload.remaining());
}

}  // namespace perfpipe::perfdata
