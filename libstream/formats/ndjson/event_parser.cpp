#include "formats/ndjson/event_parser.h"

#include "base/text.h"
#include "formats/ndjson/fields.h"

namespace perfpipe::ndjson {
namespace {

using simdjson::SUCCESS;

Record to_record(std::string_view type, simdjson::dom::object members) {
  Fields fields;
  for (const auto& [name, value] : members) {
    if (name != "type") fields.add(unescape_bytes(name), to_value(value));
  }
  Record record(unescape_bytes(type), std::move(fields));
  if (const auto* header = record.as<Header>();
      header && header->version > Header::kFormatVersion) {
    throw Error("the stream is of format version {}, and this perfpipe reads up to {}: upgrade it",
                header->version, Header::kFormatVersion);
  }
  return record;
}

// This returns the text that is left. With all inlined, each name is compared as a constant.
[[gnu::flatten]] std::string_view match_sample_fields(std::string_view json, Sample& sample,
                                                      Storage& storage) {
  FieldMatcher matcher{json, storage};
  for_each_sample_field(sample, matcher);
  return matcher.json;
}

}  // namespace

simdjson::error_code EventParser::deliver(std::string_view json, Sink& sink) {
  if (!read_compact_sample(json)) {
    Element element;
    if (const auto error = parser_.parse_padded(json).get(element)) return error;
    simdjson::dom::object members;
    std::string_view type;
    if (element.get(members) != SUCCESS || members["type"].get(type) != SUCCESS) {
      if (element.is_array()) throw BadEvent("an array is no event: unpack it with jq -c '.[]'");
      throw BadEvent("an event must be an object with a \"type\"");
    }
    if (type != "sample") {
      const Record record = to_record(type, members);
      sink.on_record(record);
      if (record.is<Header>()) stack_parser_ = {};  // the last recording's frames are done with
      return SUCCESS;
    }
    start_sample();
    set_fields(members);
    sample_.stack = stack_;
  }
  if (sample_.count == 0) throw BadEvent("\"count\" must be at least 1");
  sink.on_sample(sample_);
  return SUCCESS;
}

// Reads a line in three parts: the fields that match, any others, and the stack. If each part is
// valid JSON, so is the whole.
bool EventParser::read_compact_sample(std::string_view json) {
  if (!take_prefix(json, kSampleStart)) return false;
  start_sample();
  json = match_sample_fields(json, sample_, storage_);

  const size_t stack_at = json.ends_with("}]}") ? json.find(kStackStart) : json.npos;
  if (stack_at == json.npos) return json == "}";
  if (stack_at > 0) {
    simdjson::dom::object others;
    const auto parsed = parser_.parse({R"({"type":null)", json.substr(0, stack_at), "}"});
    if (parsed.get(others) != SUCCESS) return false;
    set_fields(others);
  }
  json.remove_prefix(stack_at + kStackStart.size());
  json.remove_suffix(2);
  if (stack_.empty()) sample_.stack = stack_parser_.parse_compact(json, sample_.tid);
  return !sample_.stack.empty();
}

void EventParser::start_sample() {
  sample_.reset();
  stack_.clear();
  if (!storage_.strings.empty()) storage_.strings.clear();
}

void EventParser::set_fields(simdjson::dom::object members) {
  for (const Member& member : members) {
    if (member.value.is_null() || member.key == "type") continue;
    if (member.key == "stack") {
      stack_parser_.parse(member, stack_);
      continue;
    }
    FieldParser parser{member, storage_};
    for_each_sample_field(sample_, parser);
    if (!parser.found) sample_.details.add(unescape_bytes(member.key), to_value(member.value));
  }
}

}  // namespace perfpipe::ndjson
