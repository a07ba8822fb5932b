#pragma once

#include <atomic>
#include <map>
#include <set>

#include "base/hash.h"
#include "base/log.h"
#include "base/worker.h"
#include "code/objects/store.h"
#include "record/capture/jit_process.h"

namespace perfpipe::capture {

// Puts what runs into the store. No call waits. One thread opens each file at once, while its
// process is still there, and another copies, so that a large file delays no other.
class Keeper {
 public:
  Keeper(objects::Store store, Origin origin, const Log& log);

  void keep_vdso(const BuildId& id, Bytes image);

  // An executable map, made by thread `tid` at `time`.
  void on_map(Mapping mapping, i32 tid, u64 time);
  void on_fork(i32 parent, i32 child);
  // The process has exited or called exec.
  void on_image_end(i32 pid);
  // Call it now and then.
  void look_for_perf_maps();
  // Takes the JIT files of processes that still run.
  void on_recording_end();

  bool wait_until_idle(std::chrono::milliseconds timeout) {
    return opener_.wait_until_idle(timeout) && copier_.wait_until_idle(timeout);
  }

 private:
  void post(Worker& worker, std::function<void()> job);
  void watch_jit_process(i32 pid);

  // On the opening thread.
  void keep_by_build_id(const Mapping& mapping, i32 tid, u64 time);
  void keep_by_inode(const Mapping& mapping, const Inode& inode, i32 tid, u64 time);
  void copy(const ObjectId& id, objects::VerifiedFile file);
  void copy_jit_files(i32 pid);

  objects::Store store_;
  const Origin origin_;
  const Log& log_;
  std::atomic<bool> has_complained_ = false;

  // The caller's.
  std::set<i32> jit_pids_;

  // The opening thread's.
  HashSet<std::string> kept_build_ids_;
  StringMap<std::optional<u64>> last_ctimes_;  // of files without a build id; none if not found
  std::map<i32, JitProcess> jit_processes_;

  Worker copier_;
  Worker opener_;  // last, since it posts to the copier
};

}  // namespace perfpipe::capture
