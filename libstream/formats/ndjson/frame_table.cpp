#include "formats/ndjson/frame_table.h"

#include "formats/ndjson/fields.h"

namespace perfpipe::ndjson {
namespace {

struct ObjectText {
  std::string_view path;
  std::string_view build_id;
  std::optional<std::string_view> inode;
};

// This returns the text that is left. With all inlined, each name is compared as a constant.
[[gnu::flatten]] std::string_view match_frame_fields(std::string_view json, Frame& frame,
                                                     ObjectText& object, Storage& storage) {
  FieldMatcher matcher{json, storage};
  for_each_frame_field(frame, object, matcher);
  return matcher.json;
}

}  // namespace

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

// Of frames that are spelled as the writer spells them, only each object's first needs the parser.
const Frame* FrameTable::add(std::string_view text) {
  Frame frame;
  ObjectText object;
  const bool has_matched = match_frame_fields(text.substr(1), frame, object, storage_) == "}";
  spelling_.assign(object.path).append(1, '"').append(object.build_id);
  if (object.inode) spelling_.append(1, '"').append(*object.inode);
  if (const auto known = objects_.find(spelling_); has_matched && known != objects_.end()) {
    frame.object = known->second;
    return &frames_.add(frame);
  }
  simdjson::dom::object members;
  if (parser_.parse({kFrameStart, text}).get(members) != simdjson::SUCCESS) return nullptr;
  const Frame& added = add(members);
  if (has_matched) objects_[spelling_] = added.object;
  return &added;
}

}  // namespace perfpipe::ndjson
