#pragma once

#include <csignal>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/launch/signals.h"

namespace perfpipe::recorder {

// The user's command runs in a child process, whose descendants make up its tree. Orphans among
// them pass to this process, so that none gets away.
class Command {
 public:
  // This forks a process that waits for `start`. Call it before making any thread.
  Command(const std::vector<std::string>& words, bool stdout_to_stderr, const Signals& signals);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // This kills the tree if the command itself is still there.
  ~Command();

  i32 pid() const { return pid_; }

  // This lets it call exec. It returns the errno if that failed, else 0.
  int start();

  // This collects whichever children have exited.
  bool has_exited();
  // The status is as a shell gives it: 128 + N after signal N.
  std::optional<int> status() const { return status_; }

  bool ignores(int signal) const;
  // This returns how many of the tree it reached. Signal 0 only counts them.
  size_t signal_tree(int signal);
  void kill_tree();
  // These are the processes of the tree that still live.
  std::vector<i32> descendants() const;

 private:
  std::set<i32> inherited_children_;  // as from `-o >(psym)`; they are not the command's
  i32 pid_ = 0;
  Fd socket_;
  std::optional<int> status_;
};

// The status is 127 for a command that does not exist, 126 for one that cannot be run.
int status_for_exec_error(int error);

}  // namespace perfpipe::recorder
