#include "formats/perfdata/writer.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {
namespace {

enum FeatureNumber : u8 {
  kHostname = 3,
  kOsRelease = 4,
  kVersion = 5,
  kArch = 6,
  kNrCpus = 7,
  kCpuDesc = 8,
  kTotalMem = 10,
  kCmdline = 11,
  kEventDesc = 12,
  kGroupDesc = 17,
  kSampleTime = 21,
  kClockId = 23,
  kClockData = 29,
  kEndOfFeatures = 32,
};

constexpr u64 kMagic = 0x32454c4946524550;  // "PERFILE2" when little-endian
constexpr u64 kPipeHeaderSize = 16;
constexpr u64 kUpdateName = 2;

size_t aligned(size_t size) { return (size + 7) / 8 * 8; }

}  // namespace

template <class... Values>
void Writer::put(const Values&... values) {
  (frames_.append(bytes_of(&values)), ...);
}

// Only a feature can outgrow a record, and a stream can do without any of those.
template <class Body>
void Writer::record(u32 type, u16 misc, const Body& write_body) {
  const size_t start = frames_.size();
  put(perf_event_header{});
  write_body();
  const size_t size = aligned(frames_.size() - start);
  if (size > std::numeric_limits<u16>::max()) return frames_.resize(start);
  frames_.resize(start + size);
  const perf_event_header header{type, misc, static_cast<u16>(size)};
  std::memcpy(&frames_[start], &header, sizeof header);
}

template <class Body>
void Writer::feature(u64 number, const Body& write_payload) {
  record(record_type::kFeature, 0, [&] {
    put(number);
    write_payload();
  });
}

void Writer::put_padded(std::string_view text) {
  frames_.append(text).append(aligned(text.size() + 1) - text.size(), '\0');
}

void Writer::put_string(std::string_view text) {
  put(static_cast<u32>(aligned(text.size() + 1)));
  put_padded(text);
}

void Writer::put_build_id(const BuildId& id) {
  const Bytes kept = id.bytes().substr(0, BuildId::kRecordedSize);
  put(static_cast<u8>(kept.size()), u8{0}, u16{0});
  frames_.append(kept).append(BuildId::kRecordedSize - kept.size(), '\0');
}

void Writer::put_trailer(const Trailer& trailer) {
  put(trailer.pid, trailer.tid, trailer.time);
  if ((sample_type_ & PERF_SAMPLE_CPU) != 0) put(u64{0});
  put(trailer.event_id);
}

void Writer::header(const std::vector<EventDescription>& events, const Features& features) {
  put(kMagic, kPipeHeaderSize);
  for (const EventDescription& event : events) {
    record(record_type::kAttr, 0, [&] {
      frames_.append(bytes_of(&event.attr).substr(0, event.attr.size));
      put(event.id);
    });
  }
  host_features(features);
  event_features(events);
  feature(kEndOfFeatures, [] {});
  for (const EventDescription& event : events) {
    record(record_type::kEventUpdate, 0, [&] {
      put(kUpdateName, event.id);
      put_padded(event.name);
    });
  }
}

void Writer::host_features(const Features& features) {
  feature(kHostname, [&] { put_string(features.hostname); });
  feature(kOsRelease, [&] { put_string(features.os_release); });
  feature(kVersion, [&] { put_string("perfpipe " PERFPIPE_VERSION); });
  feature(kArch, [&] { put_string(features.arch); });
  feature(kNrCpus, [&] { put(features.cpus_available, features.cpus_online); });
  feature(kCpuDesc, [&] { put_string(features.cpu_description); });
  feature(kTotalMem, [&] { put(features.memory_kib); });
  feature(kCmdline, [&] {
    put(static_cast<u32>(features.command_line.size()));
    for (const std::string& word : features.command_line) put_string(word);
  });
  sample_time(0, 0);
  feature(kClockId, [&] { put(features.clock_resolution); });
  feature(kClockData, [&] {
    constexpr u32 kLayoutVersion = 1;
    put(kLayoutVersion, static_cast<u32>(features.clocks.clockid), features.clocks.wall,
        features.clocks.recording);
  });
}

void Writer::sample_time(u64 first, u64 last) {
  feature(kSampleTime, [&] { put(first, last); });
}

void Writer::event_features(const std::vector<EventDescription>& events) {
  feature(kEventDesc, [&] {
    put(static_cast<u32>(events.size()), events.front().attr.size);
    for (const EventDescription& event : events) {
      frames_.append(bytes_of(&event.attr).substr(0, event.attr.size));
      put(u32{1});
      put_string(event.name);
      put(event.id);
    }
  });
  const auto leads_others = [](const EventDescription& event) { return event.group_size > 1; };
  const u32 group_count = std::ranges::count_if(events, leads_others);
  if (group_count == 0) return;
  feature(kGroupDesc, [&] {
    put(group_count);
    for (u32 index = 0; index < events.size(); ++index) {
      if (!leads_others(events[index])) continue;
      put_string("{anon_group}");
      put(index, events[index].group_size);
    }
  });
}

void Writer::tracing_data(const TracingData& data) {
  std::string payload = std::string("\x17\x08\x44tracing0.6") + '\0';
  Writer out(payload, 0);
  const auto put_name = [&](const std::string& name) { payload.append(name) += '\0'; };
  const auto put_text = [&](const std::string& text) {
    out.put(u64{text.size()});
    payload += text;
  };
  out.put(u8{std::endian::native == std::endian::big}, u8{sizeof(long)},
          static_cast<u32>(getpagesize()));
  put_name("header_page");
  put_text(data.header_page);
  put_name("header_event");
  put_text(data.header_event);
  out.put(u32{0});  // ftrace's own formats, which can stand among the systems as well
  out.put(static_cast<u32>(data.systems.size()));
  for (const TracingData::System& system : data.systems) {
    put_name(system.name);
    out.put(static_cast<u32>(system.formats.size()));
    for (const std::string& format : system.formats) put_text(format);
  }
  out.put(u32{0});  // kallsyms
  out.put(static_cast<u32>(data.printk_formats.size()));
  payload += data.printk_formats;
  put_text("");  // saved command lines
  payload.resize(aligned(payload.size()));

  record(record_type::kTracingData, 0, [&] { put(static_cast<u32>(payload.size())); });
  frames_ += payload;
}

void Writer::mmap2(const Mapping& mapping, u32 protection, u32 flags, const Trailer& trailer) {
  const BuildId& id = mapping.object.build_id;
  const u16 misc = static_cast<u16>(mapping.mode) |
                   (mapping.executable ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
                   (id.empty() ? 0 : PERF_RECORD_MISC_MMAP_BUILD_ID);
  record(PERF_RECORD_MMAP2, misc, [&] {
    put(mapping.pid, trailer.tid, mapping.start, mapping.size, mapping.pgoff);
    if (id.empty()) {
      const Inode inode = mapping.object.inode.value_or(Inode());
      put(inode.device_major, inode.device_minor, inode.number, inode.generation);
    } else {
      put_build_id(id);
    }
    put(protection, flags);
    put_padded(mapping.object.path);
    put_trailer(trailer);
  });
}

void Writer::comm(std::string_view name, const Trailer& thread, bool is_exec) {
  record(PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, [&] {
    put(thread.pid, thread.tid);
    put_padded(name);
    put_trailer(thread);
  });
}

void Writer::fork(i32 parent, const Trailer& thread) {
  record(PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, [&] {
    put(thread.pid, parent, thread.tid, parent, thread.time);
    put_trailer(thread);
  });
}

void Writer::lost(u64 count, const Trailer& trailer, bool of_data_maps) {
  record(PERF_RECORD_LOST, of_data_maps ? PERF_RECORD_MISC_MMAP_DATA : 0, [&] {
    put(trailer.event_id, count);
    put_trailer(trailer);
  });
}

void Writer::lost_samples(u64 count, const Trailer& trailer) {
  record(PERF_RECORD_LOST_SAMPLES, 0, [&] {
    put(count);
    put_trailer(trailer);
  });
}

void Writer::read(const CounterTimes& times, const Trailer& trailer) {
  record(PERF_RECORD_READ, 0, [&] {
    put(trailer.pid, trailer.tid, u64{0}, times.enabled, times.running);
    put_trailer(trailer);
  });
}

void Writer::bpf_symbol(const Ksymbol& symbol, const Trailer& trailer) {
  record(PERF_RECORD_KSYMBOL, 0, [&] {
    put(symbol.start, static_cast<u32>(symbol.size), u16{PERF_RECORD_KSYMBOL_TYPE_BPF}, u16{0});
    put_padded(symbol.name);
    put_trailer(trailer);
  });
}

void Writer::cgroup(u64 id, std::string_view path, const Trailer& trailer) {
  record(PERF_RECORD_CGROUP, 0, [&] {
    put(id);
    put_padded(path);
    put_trailer(trailer);
  });
}

void Writer::finished_init() {
  record(record_type::kFinishedInit, 0, [] {});
}

void Writer::finished_round() {
  record(record_type::kFinishedRound, 0, [] {});
}

size_t size_of_whole_records(Bytes frames) {
  size_t whole = 0;
  while (frames.size() - whole >= sizeof(perf_event_header)) {
    const size_t size = load<perf_event_header>(&frames[whole]).size;
    if (size == 0 || size > frames.size() - whole) break;
    whole += size;
  }
  return whole;
}

}  // namespace perfpipe::perfdata
