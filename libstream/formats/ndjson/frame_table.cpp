#include "formats/ndjson/frame_table.h"

#include "formats/ndjson/fields.h"

namespace perfpipe::ndjson {

const Frame& FrameTable::add(simdjson::dom::object members) {
  Frame frame;
  ObjectId object;
  Fields unknown;
  storage_.strings.clear();
  for (const Member& member : members) {
    if (member.key == "ip" || member.value.is_null()) continue;
    FieldParser parser{member, storage_};
    for_each_frame_field(frame, object, parser);
    if (!parser.found) unknown.add(unescape_bytes(member.key), to_value(member.value));
  }
  // The frame outlives the line that its texts point into.
  for_each_frame_field(frame, object, [this]<class T>(std::string_view, T& field, auto) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (!field.empty()) field = texts_.copy(field);
    }
  });
  std::unique_ptr<ObjectId>& shared = objects_[object.key()];
  if (!shared) shared = std::make_unique<ObjectId>(std::move(object));
  frame.object = shared.get();
  if (!unknown.empty()) frame.unknown_fields = &unknown_fields_.emplace_back(std::move(unknown));
  frame.id = static_cast<u32>(frames_.size());
  return frames_.emplace_back(frame);
}

}  // namespace perfpipe::ndjson
