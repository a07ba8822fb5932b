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
  bool children = false;  // of `pids`, which exist already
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

  // This is the number of threads that -p or -t must attach to now.
  size_t count_threads() const;
  // These descend from the processes of -p, and are not being recorded.
  std::vector<i32> missed_descendants() const;

  // `command` is the target if the scope names nothing else.
  void attach(EventSet& events, i32 command);
  // This attaches to the CPUs that have come online since, and returns whether there were any.
  bool attach_to_new_cpus(EventSet& events);
  // A thread may have inherited the events as well as been given its own.
  bool may_sample_twice() const { return may_sample_twice_; }
  // The maps and names of these processes predate the recording.
  std::vector<i32> existing_processes() const;
  // These are being recorded now, given that those in `known` have been seen to be.
  std::vector<i32> current_processes(std::set<i32> known) const;

  bool is_gone();

 private:
  struct Task {
    i32 id;
    u64 started;  // tells it from a later task with that id
    bool is_process;

    bool is_alive() const;
  };

  void add_task(i32 id, bool is_process);
  void add_descendants();
  void attach_to_cpus(EventSet& events, const CpuList& among);
  void attach_to_threads(EventSet& events);

  const Scope& scope_;
  CpuList online_ = online_cpus();
  CpuList cpus_;
  std::set<i32> sampled_processes_;
  std::set<i32> tracked_processes_;  // those, and the ones with a sampled thread
  std::set<i32> strangers_;          // these were there before, so they inherited nothing
  std::vector<Task> living_;
  std::string cgroup_path_;
  Fd cgroup_;
  bool may_sample_twice_ = false;
};

}  // namespace perfpipe::recorder
