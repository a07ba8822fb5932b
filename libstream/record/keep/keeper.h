#pragma once

#include <atomic>

#include "base/hash.h"
#include "base/log.h"
#include "base/worker.h"
#include "code/objects/store.h"
#include "process/table.h"
#include "record/keep/jit_keeper.h"

namespace perfpipe::recorder {

// This puts what runs into the store. No call waits. One thread opens each file at once, while its
// process is still there, and another copies, so that a large file delays no other.
class Keeper {
 public:
  Keeper(objects::Store store, Origin origin, const Log& log);

  void keep_vdso(const BuildId& id, std::string image);
  // `processes` must have seen the record already.
  void note(const Record& record, process::Table& processes);
  JitKeeper& jit() { return jit_; }

  bool wait_until_idle(std::chrono::milliseconds timeout) {
    return jit_.wait_until_idle(timeout) && opener_.wait_until_idle(timeout) &&
           copier_.wait_until_idle(timeout);
  }

 private:
  void post(Worker& worker, std::function<void()> job);
  void note_map(const Mapping& mapping, i32 tid, u64 time);
  void complain(const std::exception& error);

  // These run on the opening thread.
  void keep_by_build_id(const Mapping& mapping, i32 tid, u64 time);
  void keep_by_inode(const Mapping& mapping, const Inode& inode, i32 tid, u64 time);
  void copy(const ObjectId& id, objects::VerifiedFile file);

  objects::Store store_;
  const Origin origin_;
  const Log& log_;
  std::atomic<bool> has_complained_ = false;

  JitKeeper jit_;

  // Only the opening thread uses these.
  StringMap<struct stat> kept_builds_;
  StringMap<std::optional<u64>> last_ctimes_;  // of files without a build id; none if not found

  Worker copier_;
  Worker opener_;  // last, since it posts to the copier
};

}  // namespace perfpipe::recorder
