#pragma once

#include "event/frame_store.h"
#include "formats/ndjson/codecs.h"

namespace perfpipe::ndjson {

// Makes the frames of a recording from their JSON.
class FrameTable {
 public:
  // This ignores `ip`, and throws BadEvent.
  const Frame& add(simdjson::dom::object members);

 private:
  FrameStore frames_;
  Storage storage_;
};

}  // namespace perfpipe::ndjson
