#pragma once

#include <sys/types.h>

#include "base/fd.h"

namespace perfpipe::jit {

std::string perf_map_path(i32 pid);

// Anyone can write in /tmp. So a list counts only if it is a regular file, not reached through a
// link, and belongs to root or to `owner`. Otherwise the result is empty and errno is EPERM.
Fd open_list(int folder, const std::string& path, std::optional<uid_t> owner);

// Process ids are reused and nothing removes lists, so one that was last written before a process
// started (in wall-clock time) belongs to an earlier process.
bool predates_process(const struct stat& status, u64 started);

// File times lag by up to this, since they advance with the kernel's tick.
inline constexpr u64 kFileTimeLag = 20'000'000;

// A process of this machine. This takes hold of its own /tmp, since its perf map may appear there
// only at the last moment, and may go with its container.
class LiveProcess {
 public:
  // There is none if the process has gone.
  static std::optional<LiveProcess> of(i32 pid);

  bool is_running() const;
  u64 started() const { return started_; }  // in wall-clock time
  Fd open_perf_map() const;
  // This is as far as its command line and its environment show.
  bool preserves_frame_pointers() const { return preserves_frame_pointers_; }

 private:
  Fd proc_folder_;
  Fd temporary_folder_;
  std::string perf_map_name_;
  uid_t user_ = 0;
  u64 started_ = 0;
  bool preserves_frame_pointers_ = false;
};

inline constexpr std::string_view kPreserveFramePointer = "-XX:+PreserveFramePointer";

}  // namespace perfpipe::jit
