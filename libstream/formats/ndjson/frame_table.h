#pragma once

#include <deque>
#include <memory>

#include "base/arena.h"
#include "base/hash.h"
#include "base/stable_vector.h"
#include "event/frame.h"
#include "formats/ndjson/dom.h"

namespace perfpipe::ndjson {

// Owns and numbers the frames of a stream, and all that they point to.
class FrameTable {
 public:
  // Ignores `ip`. Throws BadEvent.
  const Frame& add(simdjson::dom::object members);

 private:
  // The members that identify an object, as they are spelled.
  struct Identity {
    std::string_view dso;
    std::optional<Member> build_id;
    std::optional<Member> inode;
  };

  std::string_view keep(const Member& member);
  const ObjectId& object_of(const Identity& identity);

  StableVector<Frame> frames_;
  Arena texts_;
  StringMap<std::unique_ptr<ObjectId>> objects_;
  std::string key_;
  std::deque<Fields> unknown_fields_;
};

}  // namespace perfpipe::ndjson
