#pragma once

#include <deque>
#include <optional>
#include <string>

#include "event/object_id.h"
#include "event/value.h"

namespace perfpipe {

// A place in code. It has no run-time address, so all processes that map an object share its
// frames, and whatever is derived from a frame is worked out once.
struct Frame {
  // Dense, from 0, among the frames that reach one sink: an index for the sink's own tables.
  u32 id = 0;

  std::string sym;         // empty if unnamed
  std::optional<u64> off;  // from the start of the symbol that holds the code
  ObjectId object;         // the path is `dso`, empty with no map; the rest comes with dso_off
  std::optional<FileOffset> dso_off;
  std::string file;
  u32 line = 0;
  std::string why;  // the reason that there is no name
  bool kernel = false;
  bool inlined = false;
  bool jit = false;
  bool interrupted = false;  // the address is the next instruction to run, not a return address
  Fields unknown_fields;
};

// Owns frames and numbers them. They never move or go away.
class FrameTable {
 public:
  Frame& add(Frame frame) {
    frame.id = static_cast<u32>(frames_.size());
    return frames_.emplace_back(std::move(frame));
  }

 private:
  std::deque<Frame> frames_;
};

struct StackEntry {
  Address ip;
  const Frame* frame;
};

}  // namespace perfpipe
