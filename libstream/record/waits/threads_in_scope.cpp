#include "record/waits/threads_in_scope.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {
namespace {

// A cgroup's events also count in the cgroups below it.
void add_threads_of_cgroup(const std::string& folder, HashSet<i32>& tids) {
  for (const std::string& name : names_in(folder)) {
    const std::string path = std::filesystem::path(folder) / name;
    std::error_code gone;
    if (std::filesystem::is_directory(path, gone)) add_threads_of_cgroup(path, tids);
    if (name != "cgroup.threads" && name != "tasks") continue;
    const std::string list = read_value(path);
    for (const std::string_view line : split(list, '\n')) {
      if (const auto tid = parse_number<i32>(line)) tids.insert(*tid);
    }
  }
}

bool is_confined_to(const CpuList& cpus, ThreadId thread) {
  const std::string status = read_thread_file(thread, "status").value_or("");
  const auto allowed = parse_cpu_list(field_of(status, "Cpus_allowed_list"));
  return allowed && std::ranges::includes(cpus, *allowed);
}

}  // namespace

std::vector<ThreadId> threads_in_scope(const Scope& scope, const Target& target,
                                       std::set<i32> tracked) {
  HashSet<i32> in_cgroup;
  if (!scope.cgroup.empty()) add_threads_of_cgroup(target.cgroup_path(), in_cgroup);
  const bool has_all_cpus = target.cpus() == online_cpus();
  std::vector<ThreadId> threads;
  for (const i32 pid : target.existing_processes()) tracked.insert(pid);
  for (const i32 pid : tracked) {
    for (const i32 tid : list_threads(pid)) {
      if (!scope.tids.empty() && !target.samples_thread(pid, tid)) continue;
      if (!scope.cgroup.empty() && !in_cgroup.contains(tid)) continue;
      if (!has_all_cpus && !is_confined_to(target.cpus(), {pid, tid})) continue;
      const auto stat = TaskStat::of(tid);
      if (stat && !stat->exited) threads.push_back({pid, tid});
    }
  }
  return threads;
}

}  // namespace perfpipe::recorder
