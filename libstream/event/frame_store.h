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
  StableVector<Frame> frames_;
  Arena texts_;
  StringMap<std::unique_ptr<ObjectId>> objects_;  // by ObjectId::key
  std::deque<Fields> unknown_fields_;
};

}  // namespace perfpipe
