#pragma once

#include <deque>
#include <memory>

#include "base/arena.h"
#include "base/hash.h"
#include "base/stable_vector.h"
#include "event/frame.h"

namespace perfpipe {

// A reader of named stacks keeps a recording's frames here, with all that they point to.
class FrameStore {
 public:
  // The result is a numbered copy, which borrows nothing from `frame`.
  const Frame& add(Frame frame);

 private:
  struct ObjectHash {
    size_t operator()(const ObjectId& object) const {
      const u64 inode = object.inode ? object.inode->number + object.inode->generation : 0;
      return hash_bytes(object.path, hash_bytes(object.build_id.bytes(), inode));
    }
  };

  StableVector<Frame> frames_;
  Arena texts_;
  HashMap<ObjectId, std::unique_ptr<ObjectId>, ObjectHash> objects_;
  std::deque<Fields> unknown_fields_;
};

}  // namespace perfpipe
