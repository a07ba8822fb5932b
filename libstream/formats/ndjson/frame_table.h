#pragma once

#include "event/frame_store.h"
#include "formats/ndjson/codecs.h"

namespace perfpipe::ndjson {

// Makes the frames of a recording from their JSON.
class FrameTable {
 public:
  // This ignores `ip`, and throws BadEvent.
  const Frame& add(simdjson::dom::object members);
  // `text` starts at the quote that ends the frame's `ip`. The result is null if it is not JSON.
  const Frame* add(std::string_view text);

 private:
  Parser parser_;
  StringMap<const ObjectId*> objects_;  // by their spelling
  std::string spelling_;
  FrameStore frames_;
  Storage storage_;
};

}  // namespace perfpipe::ndjson
