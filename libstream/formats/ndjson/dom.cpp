#include "formats/ndjson/dom.h"

#include <new>

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {

Parser::Parser() {
  constexpr size_t kUsualLineSize = 4096;
  if (parser_.allocate(kUsualLineSize, kMaxDepth) != simdjson::SUCCESS) throw std::bad_alloc();
}

simdjson::simdjson_result<Element> Parser::parse(std::initializer_list<std::string_view> parts) {
  joined_.clear();
  for (const std::string_view part : parts) joined_ += part;
  joined_.reserve(joined_.size() + simdjson::SIMDJSON_PADDING);
  return parse_padded(joined_);
}

Value to_value(Element element) {
  using Kind = simdjson::dom::element_type;
  switch (element.type()) {
    case Kind::NULL_VALUE: return {};
    case Kind::BOOL: return element.get_bool().value_unsafe();
    case Kind::INT64: return element.get_int64().value_unsafe();
    case Kind::UINT64: return element.get_uint64().value_unsafe();
    case Kind::DOUBLE: return element.get_double().value_unsafe();
    case Kind::STRING: return unescape_bytes(element.get_string().value_unsafe());
    case Kind::ARRAY: {
      Array elements;
      for (const Element child : simdjson::dom::array(element)) elements.push_back(to_value(child));
      return elements;
    }
    case Kind::OBJECT: break;
  }
  Fields fields;
  for (const auto& [name, child] : simdjson::dom::object(element)) {
    fields.add(unescape_bytes(name), to_value(child));
  }
  return fields;
}

void throw_wrong_kind(const Member& member, std::string_view kind) {
  throw BadEvent("\"{}\" must be {}, not {:.40}", member.key, kind, simdjson::minify(member.value));
}

u64 as_u64(const Member& member) {
  if (u64 number = 0; member.value.get(number) == simdjson::SUCCESS) return number;
  std::string_view text;
  const bool is_hex = member.value.get(text) == simdjson::SUCCESS && text.starts_with("0x");
  const auto number = is_hex ? parse_hex(text) : to_value(member.value).to_u64();
  if (!number) throw_wrong_kind(member, "a number from 0 to 2^64 or a \"0x…\" string");
  return *number;
}

i32 as_task_id(const Member& member) {
  if (i64 id = 0; member.value.get(id) == simdjson::SUCCESS && id == static_cast<i32>(id)) {
    return static_cast<i32>(id);
  }
  const auto id = to_value(member.value).to_i64();
  if (!id || *id != static_cast<i32>(*id)) throw_wrong_kind(member, "a 32-bit number");
  return static_cast<i32>(*id);
}

}  // namespace perfpipe::ndjson
