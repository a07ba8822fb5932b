#pragma once

#include <deque>
#include <memory>

#include "base/arena.h"
#include "base/hash.h"
#include "base/stable_vector.h"
#include "formats/ndjson/codecs.h"

namespace perfpipe::ndjson {

// Owns and numbers the frames of a recording, and all that they point to.
class FrameTable {
 public:
  // This ignores `ip`, and throws BadEvent.
  const Frame& add(simdjson::dom::object members);

 private:
  StableVector<Frame> frames_;
  Arena texts_;
  Storage storage_;
  StringMap<std::unique_ptr<ObjectId>> objects_;  // by ObjectId::key
  std::deque<Fields> unknown_fields_;
};

}  // namespace perfpipe::ndjson
