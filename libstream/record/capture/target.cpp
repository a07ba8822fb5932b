#include "record/capture/target.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {
namespace {

std::string cgroup_folder(const std::string& name) {
  const auto root = cgroup_root();
  if (!root) throw Error("-G needs cgroup2, or the perf_event controller of cgroup, to be mounted");
  return name.starts_with(*root) ? name : fmt::format("{}/{}", *root, name);
}

}  // namespace

Target::Target(const Scope& scope) : scope_(scope), cpus_(online_) {
  for (const int cpu : scope.cpus) {
    if (!includes(cpus_, cpu)) throw Error("CPU {} is not online", cpu);
  }
  if (!scope.cpus.empty()) cpus_ = scope.cpus;
  for (const i32 pid : scope.pids) add_task(pid, true);
  for (const i32 tid : scope.tids) add_task(tid, false);
  if (scope.children) add_descendants();
  if (!scope.cgroup.empty()) {
    cgroup_path_ = cgroup_folder(scope.cgroup);
    cgroup_ = Fd(open(cgroup_path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!cgroup_) throw_errno("cannot open the cgroup {}", cgroup_path_);
  }
}

void Target::add_task(i32 id, bool is_process) {
  const auto pid = process_of(id);
  if (pid && is_process) id = *pid;
  const auto stat = TaskStat::of(id);
  if (!pid || !stat) throw Error("no such {}: {}", is_process ? "process" : "thread", id);
  living_.push_back({id, stat->started, is_process});
  tracked_processes_.insert(*pid);
  if (is_process) sampled_processes_.insert(*pid);
}

std::vector<i32> Target::missed_descendants() const {
  if (sampled_processes_.empty()) return {};
  return descendants_of(sampled_processes_, {getpid()});
}

void Target::add_descendants() {
  for (const i32 pid : missed_descendants()) {
    const auto stat = TaskStat::of(pid);
    if (!stat) continue;
    living_.push_back({pid, stat->started, true});
    tracked_processes_.insert(pid);
    sampled_processes_.insert(pid);
  }
}

size_t Target::count_threads() const {
  size_t count = 0;
  for (const i32 pid : tracked_processes_)
    count += TaskStat::of(pid).value_or(TaskStat()).thread_count;
  return count;
}

void Target::attach(EventSet& events, i32 command) {
  if (scope_.is_cpu_wide()) return attach_to_cpus(events, {});
  const std::vector<i32> earlier = list_processes();
  strangers_.insert(earlier.begin(), earlier.end());
  if (scope_.names_tasks()) return attach_to_threads(events);
  strangers_.erase(command);
  events.track({Subject::Kind::kTask, command}, &scope_.cpus);
  events.sample({Subject::Kind::kTask, command}, scope_.cpus);
}

// A task can map its code elsewhere, and then move to a chosen CPU or into the cgroup.
void Target::attach_to_cpus(EventSet& events, const CpuList& among) {
  const Subject whole{Subject::Kind::kCpu, -1};
  events.track(whole, nullptr, among);
  events.sample(cgroup_ ? Subject{Subject::Kind::kCgroup, cgroup_.get()} : whole, scope_.cpus,
                among);
}

// The events of tasks wait for a CPU. Those of a CPU cannot be opened before, and end with it.
bool Target::attach_to_new_cpus(EventSet& events) {
  if (!scope_.is_cpu_wide()) return false;
  const CpuList earlier = std::exchange(online_, online_cpus());
  CpuList added;
  std::ranges::set_difference(online_, earlier, std::back_inserter(added));
  if (added.empty()) return false;
  if (scope_.cpus.empty()) cpus_ = online_;
  attach_to_cpus(events, added);
  return true;
}

// A thread that has no events yet may start another, so the list is read until it shows no news.
// Under constant churn it never would, but by then every new thread inherits.
void Target::attach_to_threads(EventSet& events) {
  constexpr int kMostPasses = 8;
  std::set<i32> attached;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const size_t known = attached.size();
    if (scope_.children && pass > 0) add_descendants();
    for (const i32 pid : tracked_processes_) {
      for (const i32 tid : list_threads(pid)) {
        if (!attached.insert(tid).second) continue;
        const Subject thread{Subject::Kind::kTask, tid};
        const bool is_sampled = samples_thread(pid, tid);
        // Any thread can map code for the others.
        events.track(thread, is_sampled ? &scope_.cpus : nullptr);
        if (is_sampled) events.sample(thread, scope_.cpus);
      }
    }
    if (attached.size() == known) break;
    may_sample_twice_ = pass > 0;
  }
}

bool Target::samples_thread(i32 pid, i32 tid) const {
  return sampled_processes_.contains(pid) || std::ranges::count(scope_.tids, tid) != 0;
}

std::vector<i32> Target::existing_processes() const {
  if (scope_.is_cpu_wide()) return list_processes();
  return {tracked_processes_.begin(), tracked_processes_.end()};
}

std::vector<i32> Target::current_processes(std::set<i32> known) const {
  if (scope_.is_cpu_wide()) return list_processes();
  known.insert(tracked_processes_.begin(), tracked_processes_.end());
  if (scope_.is_command()) known.insert(getpid());  // The command's orphans pass to the recorder.
  std::vector<i32> processes = descendants_of(known, strangers_);
  known.erase(getpid());
  processes.insert(processes.end(), known.begin(), known.end());
  return processes;
}

bool Target::Task::is_alive() const {
  const auto stat = TaskStat::of(id);
  return stat && stat->started == started &&
         !(is_process ? stat->has_process_exited() : stat->exited);
}

bool Target::is_gone() {
  if (cgroup_) return access(cgroup_path_.c_str(), F_OK) != 0;
  while (!living_.empty() && !living_.back().is_alive()) living_.pop_back();
  return scope_.names_tasks() && living_.empty();
}

}  // namespace perfpipe::recorder
