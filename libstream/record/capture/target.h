#pragma once

#include <set>
#include <string>
#include <vector>

#include "record/capture/event_set.h"

namespace perfpipe::recorder {

// The scope says what to watch. If it names nothing, that is the command.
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

// The target is the tasks, CPUs or cgroup that a recording watches.
class Target {
 public:
  // This throws Error if something that `scope` names does not exist.
  explicit Target(const Scope& scope);

  const CpuList& cpus() const { return cpus_; }
  const std::string& cgroup_path() const { return cgroup_path_; }
  // This says whether -p or -t names the thread.
  bool samples_thread(i32 pid, i32 tid) const;

  // `command` is the target if the scope names nothing else.
  void attach(EventSet& events, i32 command);
  // A thread may have inherited the events as well as been given its own.
  bool may_sample_twice() const { return may_sample_twice_; }
  // The maps and names of these processes predate the recording.
  std::vector<i32> existing_processes() const;

  bool is_gone();

 private:
  struct Task {
    i32 id;
    u64 started;  // tells it from a later task with that id
    bool is_process;

    bool is_alive() const;
  };

  void add_task(i32 id, bool is_process);
  void attach_to_threads(EventSet& events);

  const Scope& scope_;
  CpuList cpus_;
  std::set<i32> sampled_processes_;
  std::set<i32> tracked_processes_;  // those, and the ones with a sampled thread
  std::vector<Task> living_;
  std::string cgroup_path_;
  Fd cgroup_;
  bool may_sample_twice_ = false;
};

}  // namespace perfpipe::recorder
