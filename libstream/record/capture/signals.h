#pragma once

#include <chrono>
#include <csignal>

#include "base/fd.h"

namespace perfpipe::capture {

// Turns SIGCHLD and the signals that ask for a stop into input on a descriptor, for the rest of the
// process's life. Make it before any thread.
class Signals {
 public:
  Signals();

  const Fd& fd() const { return fd_; }
  const sigset_t& original_mask() const { return original_mask_; }

  // Takes note of all that has arrived, after waiting up to `timeout` for the first.
  void read(std::chrono::milliseconds timeout = {});

  // The first request to stop, or 0.
  int stop_signal() const { return stop_signal_; }
  // Then the command has had it too.
  bool came_from_terminal() const { return came_from_terminal_; }
  bool is_repeated() const { return is_repeated_; }

  // Ends the process as that signal would have.
  [[noreturn]] void die() const;

 private:
  Fd fd_;
  sigset_t original_mask_{};
  int stop_signal_ = 0;
  std::chrono::steady_clock::time_point stop_time_;
  bool came_from_terminal_ = false;
  bool is_repeated_ = false;
};

}  // namespace perfpipe::capture
