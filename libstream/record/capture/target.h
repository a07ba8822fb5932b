#pragma once

#include <set>
#include <string>
#include <vector>

#include "record/capture/event_set.h"
#include "record/capture/settings.h"

namespace perfpipe::capture {

// The tasks, CPUs or cgroup that a recording watches.
class Target {
 public:
  // Throws Error if something that `scope` names does not exist.
  explicit Target(const Scope& scope);

  const CpuList& cpus() const { return cpus_; }

  // `command` is the target if the scope names nothing else.
  void attach(EventSet& events, i32 command);
  // Whether a thread may have inherited the events as well as been given its own.
  bool may_sample_twice() const { return may_sample_twice_; }
  // Those whose maps and names predate the recording.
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

}  // namespace perfpipe::capture
