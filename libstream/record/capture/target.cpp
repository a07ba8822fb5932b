#include "record/capture/target.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {
namespace {

std::string cgroup_folder(const std::string& name) {
  auto root = mount_point("cgroup", "perf_event");
  if (!root) root = mount_point("cgroup2");
  if (!root) throw Error("-G needs cgroup2, or the perf_event controller of cgroup, to be mounted");
  return name.starts_with(*root) ? name : fmt::format("{}/{}", *root, name);
}

}  // namespace

Target::Target(const Scope& scope) : scope_(scope), cpus_(online_cpus()) {
  for (const int cpu : scope.cpus) {
    if (!includes(cpus_, cpu)) throw Error("CPU {} is not online", cpu);
  }
  if (!scope.cpus.empty()) cpus_ = scope.cpus;
  for (const i32 pid : scope.pids) add_task(pid, true);
  for (const i32 tid : scope.tids) add_task(tid, false);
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

void Target::attach(EventSet& events, i32 command) {
  if (scope_.names_tasks()) return attach_to_threads(events);
  const Subject whole = scope_.is_command() ? Subject{Subject::Kind::kTask, command}
                                            : Subject{Subject::Kind::kCpu, -1};
  // A task can map its code elsewhere, and then move to a chosen CPU or into the cgroup.
  events.track(whole);
  events.sample(cgroup_ ? Subject{Subject::Kind::kCgroup, cgroup_.get()} : whole, cpus_);
}

// A thread that has no events yet may start another, so the list is read until it shows no news.
// Under constant churn it never would, but by then every new thread inherits.
void Target::attach_to_threads(EventSet& events) {
  constexpr int kMostPasses = 8;
  std::set<i32> attached;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const size_t known = attached.size();
    for (const i32 pid : tracked_processes_) {
      for (const i32 tid : list_threads(pid)) {
        if (!attached.insert(tid).second) continue;
        const Subject thread{Subject::Kind::kTask, tid};
        events.track(thread);  // any thread can map code for the others
        if (samples_thread(pid, tid)) events.sample(thread, cpus_);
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

bool Target::Task::is_alive() const {
  const auto stat = TaskStat::of(id);
  // A process outlives its first thread.
  return stat && stat->started == started &&
         (!stat->exited || (is_process && stat->thread_count > 1));
}

bool Target::is_gone() {
  if (cgroup_) return access(cgroup_path_.c_str(), F_OK) != 0;
  while (!living_.empty() && !living_.back().is_alive()) living_.pop_back();
  return scope_.names_tasks() && living_.empty();
}

}  // namespace perfpipe::recorder
