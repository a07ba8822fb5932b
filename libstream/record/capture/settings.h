#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "code/objects/store.h"
#include "record/capture/system.h"

namespace perfpipe::capture {

enum class CallGraph : u8 { kNone, kFramePointers, kStackCopy };

// What each sample holds, and how often one is taken.
struct Sampling {
  static constexpr u64 kDefaultFrequency = 997;  // a prime, so as not to keep step with timers
  static constexpr u32 kDefaultStackSize = 32768;
  static constexpr u32 kLargestStackSize = 65528;

  // With neither, each event takes its default.
  u64 frequency = 0;
  u64 period = 0;
  CallGraph call_graph = CallGraph::kStackCopy;
  u32 stack_size = kDefaultStackSize;
  bool data_addresses = false;
  bool cpu = false;
  clockid_t clock = CLOCK_MONOTONIC;  // the clock of jitdump files

  // perf reads unwind tables through the maps that hold them.
  bool needs_data_maps() const { return data_addresses || call_graph == CallGraph::kStackCopy; }
  bool wants_data_map(std::string_view path) const {
    const bool is_file = path.starts_with('/') && !path.starts_with("//");
    return data_addresses || (needs_data_maps() && is_file);
  }
};

// What to watch. With none of these, it is the command.
struct Scope {
  std::vector<i32> pids;
  std::vector<i32> tids;
  bool all = false;
  CpuList cpus;
  std::string cgroup;

  bool names_tasks() const { return !pids.empty() || !tids.empty(); }
  bool is_cpu_wide() const { return !names_tasks() && (all || !cpus.empty() || !cgroup.empty()); }
  bool is_command() const { return !names_tasks() && !is_cpu_wide(); }
};

struct Settings {
  std::vector<std::string> event_lists;
  Sampling sampling;
  Scope scope;
  std::vector<std::string> command;
  std::optional<u64> duration;  // in nanoseconds

  u64 ring_size = 0;  // in bytes, for each CPU; 0 chooses one
  u64 buffer_size = u64{64} << 20;
  std::string output = "-";
  bool keep_objects = true;
  u64 cache_size = objects::Store::kDefaultCapacity;
  bool quiet = false;

  std::vector<std::string> command_line;  // the recorder's own
};

}  // namespace perfpipe::capture
