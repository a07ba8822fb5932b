// These read tasks from /proc. A task can go at any moment, so absence is never an error here.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "event/record.h"

namespace perfpipe::recorder {

std::vector<i32> list_processes();
std::vector<i32> list_threads(i32 pid);

// This reads /proc/TASK/NAME.
std::string read_proc(i32 task, std::string_view name);

struct TaskStat {
  std::string comm;
  bool exited = false;
  i32 parent = 0;
  u64 thread_count = 0;
  u64 started = 0;  // nanoseconds on CLOCK_BOOTTIME

  // A process outlives its first thread.
  bool has_process_exited() const { return exited && thread_count <= 1; }

  static std::optional<TaskStat> of(i32 task);
  static std::optional<TaskStat> parse(std::string_view text);
};

std::optional<i32> process_of(i32 tid);
// The result has living processes only. It leaves out those in `skipped`, and their descendants.
std::vector<i32> descendants_of(const std::set<i32>& parents, const std::set<i32>& skipped);

struct ProcMap {
  Mapping mapping;
  u32 protection = 0;  // PROT_*
  u32 flags = 0;       // MAP_SHARED or MAP_PRIVATE
};

// `text` is a `maps` file. Paths come out as the kernel spells them in its records.
std::vector<ProcMap> parse_maps(i32 pid, std::string_view text);

}  // namespace perfpipe::recorder
