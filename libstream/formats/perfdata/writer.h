#pragma once

#include <linux/perf_event.h>

#include <string>
#include <vector>

#include "event/origin.h"
#include "event/record.h"

namespace perfpipe::perfdata {

struct EventDescription {
  std::string name;
  perf_event_attr attr{};
  u64 id = 0;
  u32 group_size = 1;  // of the group that it leads; 0 if it follows a leader
};

// The features describe the machine and the run.
struct Features {
  std::string hostname;
  std::string os_release;
  std::string arch;
  std::string cpu_description;
  u32 cpus_available = 0;
  u32 cpus_online = 0;
  u64 memory_kib = 0;
  std::vector<std::string> command_line;
  Origin::ClockPair clocks;
  u64 clock_resolution = 0;
};

// A reader takes tracepoint payloads apart with these texts from tracefs.
struct TracingData {
  struct System {
    std::string name;
    std::vector<std::string> formats;
  };

  std::string header_page;
  std::string header_event;
  std::string printk_formats;
  std::vector<System> systems;
};

// A trailer is the sample_id that ends a record of the kernel's kinds.
struct Trailer {
  i32 pid = -1;
  i32 tid = -1;
  u64 time = 0;
  u64 event_id = 0;
};

// This appends pipe-mode frames, in this machine's byte order, to a string.
class Writer {
 public:
  // `sample_type` must have TID, TIME and IDENTIFIER, and of a trailer's other fields at most CPU.
  Writer(std::string& frames, u64 sample_type) : frames_(frames), sample_type_(sample_type) {}

  // The header holds the magic, the attrs, the features and the events' names.
  void header(const std::vector<EventDescription>& events, const Features& features);
  void tracing_data(const TracingData& data);

  // `protection` and `flags` are mmap's.
  void mmap2(const Mapping& mapping, u32 protection, u32 flags, const Trailer& trailer);
  void comm(std::string_view name, const Trailer& thread, bool is_exec = false);
  // This announces a thread that exists already, so a process gets no copy of its parent's maps.
  void fork(i32 parent, const Trailer& thread);
  // This counts records for which a ring had no room.
  void lost(u64 count, const Trailer& trailer, bool of_data_maps = false);
  // This counts samples that were dropped on purpose.
  void lost_samples(u64 count, const Trailer& trailer);
  // The event's read_format must be that of these two times.
  void read(const CounterTimes& times, const Trailer& trailer);
  void bpf_symbol(const Ksymbol& symbol, const Trailer& trailer);
  void cgroup(u64 id, std::string_view path, const Trailer& trailer);

  // The header has this feature with zeros, which promises that the stream ends with the real span.
  void sample_time(u64 first, u64 last);
  void finished_init();
  void finished_round();

 private:
  template <class Body>
  void record(u32 type, u16 misc, const Body& write_body);
  template <class Body>
  void feature(u64 number, const Body& write_payload);
  void host_features(const Features& features);
  void event_features(const std::vector<EventDescription>& events);

  template <class... Values>
  void put(const Values&... values);
  void put_padded(std::string_view text);
  void put_string(std::string_view text);
  void put_build_id(const BuildId& id);
  void put_trailer(const Trailer& trailer);

  std::string& frames_;
  u64 sample_type_;
};

// `frames` must start with a record.
size_t size_of_whole_records(Bytes frames);

}  // namespace perfpipe::perfdata
