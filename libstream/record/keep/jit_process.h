#pragma once

#include <string>

#include "base/fd.h"

namespace perfpipe::recorder {

// A process lists the code that it generates in these files. They grow until it exits, and
// may go with it or its container, so they are held open until then.
class JitProcess {
 public:
  // This takes hold of the process's own /tmp, since the map may appear only at the last moment.
  explicit JitProcess(i32 pid);

  void look_for_perf_map();
  void set_jitdump(Fd file) { jitdump_ = std::move(file); }

  const Fd& perf_map() const { return perf_map_; }
  const Fd& jitdump() const { return jitdump_; }

 private:
  Fd temporary_folder_;
  std::string perf_map_name_;
  uid_t user_ = 0;
  u64 started_ = 0;  // wall-clock time
  Fd perf_map_;
  Fd jitdump_;
};

}  // namespace perfpipe::recorder
