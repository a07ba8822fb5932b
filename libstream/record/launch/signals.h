#pragma once

#include <chrono>
#include <csignal>

#include "base/fd.h"

namespace perfpipe::recorder {

// This turns SIGCHLD and the signals that ask for a stop into input on a descriptor, for the rest
// of the process's life. Make it before any thread.
class Signals {
 public:
  Signals();

  const Fd& fd() const { return fd_; }
  const sigset_t& original_mask() const { return original_mask_; }

  // This takes note of all that has arrived, after waiting up to `timeout` for the first.
  // It returns false if nothing has.
  bool read(std::chrono::milliseconds timeout = {});

  // This is the first signal that asked for a stop, or 0.
  int stop_signal() const { return stop_signal_; }
  // A signal from the terminal has reached the command too.
  bool came_from_terminal() const { return came_from_terminal_; }
  bool is_repeated() const { return is_repeated_; }

  // This ends the process as that signal would have.
  [[noreturn]] void die() const;

 private:
  Fd fd_;
  sigset_t original_mask_{};
  int stop_signal_ = 0;
  std::chrono::steady_clock::time_point stop_time_;
  bool came_from_terminal_ = false;
  bool is_repeated_ = false;
};

}  // namespace perfpipe::recorder
