#pragma once

#include <chrono>
#include <string>

#include "base/log.h"

namespace perfpipe::cli {

// Draws a bar on the terminal's status line, for work that turns out to take a while.
class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ProgressBar(const Log& log) : log_(log) {}
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void update(u64 done, u64 total);
  void clear();

 private:
  const Log& log_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_ + std::chrono::milliseconds(500);
  bool visible_ = false;
};

// The text looks like "[#####---------------]  25%  310.2 MB/s  0:12 left".
std::string progress_text(u64 done, u64 total, double seconds);

}  // namespace perfpipe::cli
