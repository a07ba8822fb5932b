#pragma once

#include <deque>

#include "code/jit/tail.h"
#include "code/objects/store.h"

namespace perfpipe::recorder {

// This copies a perf map or jitdump into the store while it grows, so that a live psym can follow
// it, and so that it outlasts an exec. The copy's mtime is the time up to which it is complete.
// All of this throws Error if the store cannot be written.
class ListCopy {
 public:
  ListCopy(objects::Store& store, const objects::JitFileId& id, const Origin& origin);
  ListCopy(const ListCopy&) = delete;
  // A copy that is empty, or was not finished, is removed.
  ~ListCopy();

  bool has_source() const { return static_cast<bool>(source_); }
  // If the file still has `earlier`, all up to there is of an earlier life. `heading` goes before
  // the first line of a perf map.
  void set_source(Fd file, const jit::Tail& earlier = {}, std::string heading = {});

  void catch_up();
  // What was copied after a life ended may be its successor's, so this takes it back. The result is
  // how much of the source is known to be this life's.
  jit::Tail end_at(u64 time);
  void finish() { is_finished_ = true; }

 private:
  // The state of affairs after something was added.
  struct Growth {
    u64 time = 0;
    u64 size = 0;  // of the copy
    jit::Tail tail;
  };

  void copy_new_part();
  u64 time_now() const;

  objects::Store& store_;
  objects::JitFileId id_;
  const Origin& origin_;
  Fd copy_;
  Fd source_;
  std::string heading_;
  struct stat seen_ {};
  u64 checked_at_ = 0;
  std::deque<Growth> growths_{1};  // the latest few
  bool is_finished_ = false;
};

}  // namespace perfpipe::recorder
