// Turns simdjson's parsed elements into the event model's values.
#pragma once

#include <simdjson.h>

#include "base/error.h"
#include "event/value.h"

namespace perfpipe::ndjson {

using Element = simdjson::dom::element;
using Member = simdjson::dom::key_value_pair;

// The JSON is valid, but it is no event. The reader reports it as damage and goes on.
class BadEvent : public Error {
 public:
  using Error::Error;
};

inline constexpr size_t kMaxDepth = 128;

// Parses documents one at a time. What it returns lasts until the next.
class Parser {
 public:
  Parser();
  // `json` must be followed by simdjson's padding.
  simdjson::simdjson_result<Element> parse_padded(std::string_view json) {
    return parser_.parse(json.data(), json.size(), false);
  }
  // Parses the parts joined.
  simdjson::simdjson_result<Element> parse(std::initializer_list<std::string_view> parts);

 private:
  simdjson::dom::parser parser_;
  std::string joined_;
};

Value to_value(Element element);

[[noreturn]] void throw_wrong_kind(const Member& member, std::string_view kind);

// These throw BadEvent for a value of another kind.
template <class T>
T as(const Member& member, std::string_view kind) {
  T value;
  if (member.value.get(value) != simdjson::SUCCESS) throw_wrong_kind(member, kind);
  return value;
}
inline std::string_view as_text(const Member& member) {
  return as<std::string_view>(member, "a string");
}
u64 as_u64(const Member& member);
i32 as_task_id(const Member& member);

}  // namespace perfpipe::ndjson
