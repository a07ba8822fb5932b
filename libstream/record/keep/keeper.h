#pragma once

#include <atomic>
#include <map>
#include <set>

#include "base/hash.h"
#include "base/log.h"
#include "base/worker.h"
#include "code/objects/store.h"
#include "process/table.h"
#include "record/keep/jit_process.h"

namespace perfpipe::recorder {

// This puts what runs into the store. No call waits. One thread opens each file at once, while its
// process is still there, and another copies, so that a large file delays no other.
class Keeper {
 public:
  Keeper(objects::Store store, Origin origin, const Log& log);

  void keep_vdso(const BuildId& id, std::string image);
  // `processes` must have seen the record already.
  void note(const Record& record, process::Table& processes);
  // Call it now and then.
  void look_for_perf_maps();
  // This takes the JIT files of processes that still run.
  void on_recording_end();

  bool wait_until_idle(std::chrono::milliseconds timeout) {
    return opener_.wait_until_idle(timeout) && copier_.wait_until_idle(timeout);
  }

 private:
  void post(Worker& worker, std::function<void()> job);
  void note_map(const Mapping& mapping, i32 tid, u64 time);
  void watch_jit_process(i32 pid);
  void on_image_end(i32 pid);

  // These run on the opening thread.
  void keep_by_build_id(const Mapping& mapping, i32 tid, u64 time);
  void keep_by_inode(const Mapping& mapping, const Inode& inode, i32 tid, u64 time);
  void copy(const ObjectId& id, objects::VerifiedFile file);
  void copy_jit_files(i32 pid);

  objects::Store store_;
  const Origin origin_;
  const Log& log_;
  std::atomic<bool> has_complained_ = false;

  // Only the caller's thread uses this.
  std::set<i32> jit_pids_;

  // Only the opening thread uses these.
  StringMap<struct stat> kept_builds_;
  StringMap<std::optional<u64>> last_ctimes_;  // of files without a build id; none if not found
  std::map<i32, JitProcess> jit_processes_;

  Worker copier_;
  Worker opener_;  // last, since it posts to the copier
};

}  // namespace perfpipe::recorder
