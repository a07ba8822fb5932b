#pragma once

#include <csignal>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/fd.h"

namespace perfpipe::capture {

// The process that runs the user's command, and its family: all that descend from it. Orphans among
// them pass to this process, so that none gets away.
class Command {
 public:
  // Forks a process that waits for `start`. Call it before making any thread.
  Command(const std::vector<std::string>& words, bool stdout_to_stderr, const sigset_t& mask);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // Kills the family if the command itself is still there.
  ~Command();

  i32 pid() const { return pid_; }

  // Lets it call exec. Returns the errno if that failed, else 0.
  int start();

  // Collects whichever children have exited.
  bool has_exited();
  // As a shell gives it: 128 + N after signal N.
  std::optional<int> status() const { return status_; }

  bool ignores(int signal) const;
  // Returns how many of the family it reached. Signal 0 only counts them.
  size_t signal_family(int signal);
  void kill_family();

 private:
  std::vector<i32> family() const;

  std::set<i32> inherited_children_;  // as from `-o >(psym)`; they are not the command's
  i32 pid_ = 0;
  Fd socket_;
  std::optional<int> status_;
};

// 127 for a command that does not exist, 126 for one that cannot be run.
int status_for_exec_error(int error);

}  // namespace perfpipe::capture
