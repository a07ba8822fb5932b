#include "event/frame_store.h"

namespace perfpipe {

const Frame& FrameStore::add(Frame frame) {
  for (std::string_view* text : {&frame.sym, &frame.file, &frame.why}) {
    if (!text->empty()) *text = texts_.copy(*text);
  }
  std::unique_ptr<ObjectId>& shared = objects_[*frame.object];
  if (!shared) shared = std::make_unique<ObjectId>(*frame.object);
  frame.object = shared.get();
  if (frame.unknown_fields != nullptr) {
    frame.unknown_fields = &unknown_fields_.emplace_back(*frame.unknown_fields);
  }
  frame.id = static_cast<u32>(frames_.size());
  return frames_.emplace_back(frame);
}

}  // namespace perfpipe
