// This finds the perf map or jitdump in which a process listed the code that it generated.
#pragma once

#include "base/fd.h"
#include "base/log.h"
#include "code/objects/search_paths.h"

namespace perfpipe::objects {

struct JitFile {
  Fd fd;  // false if no file belongs to the process
  std::string path;
  bool verified = false;  // the recorder took it from the running process
};

ObjectId perf_map_of(i32 pid);

// Process ids are reused and nothing removes these files, so one that was last written before a
// process started (in wall-clock time) belongs to an earlier process.
bool predates_process(const struct stat& status, u64 started);

// This tries the store, the collected folders and then the recorded path. `id` is a jitdump or the
// process's perf map, and `started_at` is on the recording's clock.
JitFile open_jit_file(const ObjectId& id, i32 pid, std::optional<u64> started_at,
                      const Origin& origin, const SearchPaths& paths, const Log& log);

}  // namespace perfpipe::objects
