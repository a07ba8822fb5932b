#include "formats/ndjson/event_parser.h"

#include "base/text.h"
#include "formats/ndjson/json_text.h"
#include "formats/ndjson/usual_members.h"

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
  }
  if (sample_.count == 0) throw BadEvent("\"count\" must be at least 1");
  sample_.stack = stack_;
  sink.on_sample(sample_);
  return SUCCESS;
}

// Reads a line in three parts: the usual members, any others, and the stack. If each part is valid
// JSON, so is the whole.
bool EventParser::read_compact_sample(std::string_view json) {
  constexpr std::string_view kStackStart = R"(,"stack":[)";
  if (!take_prefix(json, R"({"type":"sample")")) return false;
  start_sample();
  json = take_usual_members(json, sample_, callchain_);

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
  return stack_.empty() && stack_parser_.parse_compact(json, sample_.tid, stack_);
}

void EventParser::start_sample() {
  sample_.reset();
  stack_.clear();
  if (!decoded_.empty()) decoded_.clear();
}

void EventParser::set_fields(simdjson::dom::object members) {
  for (const Member& member : members) {
    if (!member.value.is_null()) set_field(member);
  }
}

void EventParser::set_field(const Member& member) {
  const std::string_view name = member.key;
  // clang-format off
  if (name == "type") return;
  if (name == "event") sample_.event = as_bytes(member);
  else if (name == "comm") sample_.comm = as_bytes(member);
  else if (name == "pid") sample_.pid = as_task_id(member);
  else if (name == "tid") sample_.tid = as_task_id(member);
  else if (name == "time") sample_.time = as_u64(member);
  else if (name == "cpu") sample_.cpu = static_cast<u32>(as_u64(member));
  else if (name == "period") sample_.period = as_u64(member);
  else if (name == "count") sample_.count = as_u64(member);
  else if (name == "mode") sample_.mode = cpu_mode_named(as_text(member));
  else if (name == "ip") sample_.ip = as_u64(member);
  else if (name == "callchain") read_callchain(member);
  else if (name == "stack") stack_parser_.parse(member, stack_);
  else if (name == "truncated") sample_.truncated = as_flag(member);
  else if (name == "exact_ip") sample_.exact_ip = as_flag(member);
  else if (name == "addr") sample_.addr = as_u64(member);
  else if (name == "read") read_counters(member);
  else if (name == "regs") read_registers(member);
  else if (name == "user_stack") read_user_stack(member);
  else sample_.details.add(unescape_bytes(name), to_value(member.value));
  // clang-format on
}

std::string_view EventParser::as_bytes(const Member& member) {
  const std::string_view text = as_text(member);
  return may_hold_escapes(text) ? decoded_.emplace_back(unescape_bytes(text)) : text;
}

void EventParser::read_callchain(const Member& member) {
  callchain_.clear();
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    std::string_view text;
    std::optional<u64> entry;
    if (element.get(text) == SUCCESS) {
      entry = text.starts_with("0x") ? parse_hex(text) : marker_named(text);
    }
    if (!entry) throw_wrong_kind(member, "a list of \"0x…\" addresses and context words");
    callchain_.push_back(*entry);
  }
  sample_.callchain = callchain_;
}

void EventParser::read_counters(const Member& member) {
  counters_.clear();
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    simdjson::dom::object fields;
    if (element.get(fields) != SUCCESS) throw_wrong_kind(member, "a list of objects");
    Counter& counter = counters_.emplace_back();
    for (const Member& field : fields) {
      if (field.key == "event") counter.event = as_bytes(field);
      if (field.key == "delta") counter.delta = as_u64(field);
      if (field.key == "value") counter.value = as_u64(field);
      if (field.key == "id") counter.id = as_u64(field);
      if (field.key == "lost") counter.lost = as_u64(field);
    }
  }
  sample_.counters = counters_;
}

void EventParser::read_registers(const Member& member) {
  const auto fields = as<simdjson::dom::object>(member, "an object");
  std::string_view abi;
  if (fields["abi"].get(abi) != SUCCESS) throw_wrong_kind(member, "an object with an \"abi\"");
  sample_.regs.abi = abi_named(abi);
  for (const Member& field : fields) {
    if (const auto number = register_named(sample_.regs.abi, field.key)) {
      sample_.regs.set(*number, as_u64(field));
    }
  }
}

void EventParser::read_user_stack(const Member& member) {
  auto bytes = from_hex(as_text(member));
  if (!bytes) throw BadEvent("\"user_stack\" must be hexadecimal bytes");
  sample_.user_stack = decoded_.emplace_back(std::move(*bytes));
}

}  // namespace perfpipe::ndjson
