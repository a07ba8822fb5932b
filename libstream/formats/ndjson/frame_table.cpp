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
  frame.object = &object;
  if (!unknown.empty()) frame.unknown_fields = &unknown;
  return frames_.add(frame);
}

}  // namespace perfpipe::ndjson
