#pragma once

#include <optional>
#include <string>

#include "base/build_id.h"

namespace perfpipe {

// Where and when a recording was made, as far as it says. Unknown parts are empty.
struct Origin {
  // One moment on two clocks, in nanoseconds.
  struct ClockPair {
    u64 wall = 0;
    u64 recording = 0;
    i64 clockid = 0;
  };

  std::string hostname;
  std::string os_release;
  std::string arch;
  std::string command;  // the name of the program that was recorded, without its arguments
  BuildId kernel_build_id;
  std::optional<ClockPair> clocks;

  // The wall-clock time of one of the recording's timestamps.
  std::optional<u64> wall_time(u64 time) const;

  // Whether the recording names this machine as its host, and nothing in it says otherwise.
  bool is_this_host() const;
  // Whether it was made under the very kernel build that is running now.
  bool is_running_kernel() const;
};

// Empty if the kernel does not tell.
BuildId running_kernel_build_id();

}  // namespace perfpipe
