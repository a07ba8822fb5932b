#pragma once

#include <chrono>
#include <csignal>
#include <utility>

#include "base/fd.h"

namespace perfpipe::recorder {

// This turns SIGCHLD, SIGUSR2 and the signals that ask for a stop into input on a descriptor, for
// the rest of the process's life. Make it before any thread.
class Signals {
 public:
  Signals();

  const Fd& fd() const { return fd_; }
  // This gives a child the signals as this process found them.
  void restore() const;

  // This takes note of all that has arrived, after waiting up to `timeout` for the first.
  // It returns false if nothing has.
  bool read(std::chrono::milliseconds timeout = {});

  // This is the first signal that asked for a stop, or 0.
  int stop_signal() const { return stop_signal_; }
  // A signal from the terminal has reached the command too.
  bool came_from_terminal() const { return came_from_terminal_; }
  bool is_repeated() const { return is_repeated_; }
  // This says whether SIGUSR2 has come since the last call.
  bool take_switch_request() { return std::exchange(is_switch_requested_, false); }

  // This ends the process as that signal would have.
  [[noreturn]] void die() const;

 private:
  Fd fd_;
  sigset_t original_mask_{};
  bool were_children_ignored_ = false;
  bool is_switch_requested_ = false;
  int stop_signal_ = 0;
  std::chrono::steady_clock::time_point stop_time_;
  bool came_from_terminal_ = false;
  bool is_repeated_ = false;
};

}  // namespace perfpipe::recorder
