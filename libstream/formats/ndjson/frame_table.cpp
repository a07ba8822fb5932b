#include "formats/ndjson/frame_table.h"

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {
namespace {

Inode as_inode(const Member& member) {
  std::string_view text = as_text(member);
  const auto next = [&] {
    const auto number = parse_number<u64>(take_until(text, ':'));
    if (!number) throw_wrong_kind(member, "MAJOR:MINOR:INODE:GENERATION");
    return *number;
  };
  return {static_cast<u32>(next()), static_cast<u32>(next()), next(), next()};
}

BuildId as_build_id(const Member& member) {
  auto id = BuildId::from_hex(as_text(member));
  if (!id) throw_wrong_kind(member, "hexadecimal bytes");
  return std::move(*id);
}

}  // namespace

const Frame& FrameTable::add(simdjson::dom::object members) {
  Frame frame;
  Identity identity;
  Fields unknown;
  for (const Member& member : members) {
    const std::string_view name = member.key;
    if (name == "ip" || member.value.is_null()) continue;
    // clang-format off
    if (name == "sym") frame.sym = keep(member);
    else if (name == "off") frame.off = as_u64(member);
    else if (name == "dso") identity.dso = as_text(member);
    else if (name == "build_id") identity.build_id = member;
    else if (name == "inode") identity.inode = member;
    else if (name == "dso_off") frame.dso_off = FileOffset{as_u64(member)};
    else if (name == "file") frame.file = keep(member);
    else if (name == "line") frame.line = static_cast<u32>(as_u64(member));
    else if (name == "why") frame.why = keep(member);
    else if (name == "kernel") frame.kernel = as_flag(member);
    else if (name == "inlined") frame.inlined = as_flag(member);
    else if (name == "jit") frame.jit = as_flag(member);
    else if (name == "interrupted") frame.interrupted = as_flag(member);
    else unknown.add(unescape_bytes(name), to_value(member.value));
    // clang-format on
  }
  frame.object = &object_of(identity);
  if (!unknown.empty()) frame.unknown_fields = &unknown_fields_.emplace_back(std::move(unknown));
  frame.id = static_cast<u32>(frames_.size());
  return frames_.emplace_back(frame);
}

std::string_view FrameTable::keep(const Member& member) {
  const std::string_view text = as_text(member);
  return may_hold_escapes(text) ? texts_.copy(unescape_bytes(text)) : texts_.copy(text);
}

const ObjectId& FrameTable::object_of(const Identity& identity) {
  key_.clear();
  for (const auto* member : {&identity.build_id, &identity.inode}) {
    const std::string_view text = *member ? as_text(**member) : "";
    const size_t size = text.size();
    key_.append(bytes_of(&size)).append(text);
  }
  key_ += identity.dso;
  if (const auto known = objects_.find(key_); known != objects_.end()) return *known->second;

  auto object = std::make_unique<ObjectId>();
  object->path = unescape_bytes(identity.dso);
  if (identity.build_id) object->build_id = as_build_id(*identity.build_id);
  if (identity.inode) object->inode = as_inode(*identity.inode);
  return *(objects_[key_] = std::move(object));
}

}  // namespace perfpipe::ndjson
