#include "formats/ndjson/codecs.h"

#include "formats/ndjson/fields.h"

namespace perfpipe::ndjson {
namespace {

void for_each_counter_field(auto& counter, auto&& visit) {
  visit("event", counter.event, Always<Text>());
  visit("delta", counter.delta, Always<Decimal>());
  visit("value", counter.value, Decimal());
  visit("id", counter.id, Decimal());
  visit("lost", counter.lost, Decimal());
}

}  // namespace

void Text::write(Json& json, Bytes bytes) {
  if (plain_length(bytes) == bytes.size()) return put(json, "\"", bytes, "\"");
  std::string escaped;
  append_string(escaped, bytes);
  put(json, escaped);
}

void Text::parse(const Member& member, std::string_view& bytes, Storage& storage) {
  bytes = as_text(member);
  if (may_hold_escapes(bytes)) bytes = storage.strings.emplace_back(unescape_bytes(bytes));
}

void Text::parse(const Member& member, std::string& bytes, Storage& /*storage*/) {
  bytes = unescape_bytes(as_text(member));
}

void WindowBounds::write(Json& json, const Window& window) {
  fmt::format_to(fmt::appender(json), R"({{"start_ms":{},"end_ms":{}}})", window.start_ms,
                 window.end_ms);
}

void WindowBounds::parse(const Member& member, Window& window, Storage& /*storage*/) {
  window = Window::from(to_value(member.value).fields());
  if (window.end_ms <= window.start_ms) throw_wrong_kind(member, "a start_ms and a later end_ms");
}

bool WindowBounds::match(std::string_view& text, Window& window, Storage& storage) {
  return take_prefix(text, R"({"start_ms":)") && Decimal::match(text, window.start_ms, storage) &&
         take_prefix(text, R"(,"end_ms":)") && Decimal::match(text, window.end_ms, storage) &&
         take_prefix(text, "}") && window.start_ms < window.end_ms;
}

// Chains are most of what pevt-decode writes, so room is made once for all entries.
void Callchain::write(Json& json, std::span<const u64> chain) {
  constexpr size_t kRoomPerEntry = 32;
  json.push_back('[');
  json.reserve(json.size() + chain.size() * kRoomPerEntry);
  char* out = json.end();
  for (const u64 entry : chain) {
    const std::string_view word = is_context_marker(entry) ? marker_name(entry) : "";
    *out++ = '"';
    out = word.empty() ? put_hex_digits(std::copy_n("0x", 2, out), entry)
                       : std::copy(word.begin(), word.end(), out);
    out = std::copy_n("\",", 2, out);
  }
  json.resize(out - json.data() - (chain.empty() ? 0 : 1));
  json.push_back(']');
}

void Callchain::parse(const Member& member, std::span<const u64>& chain, Storage& storage) {
  storage.callchain.clear();
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    std::string_view text;
    std::optional<u64> entry;
    if (element.get(text) == simdjson::SUCCESS) {
      entry = text.starts_with("0x") ? parse_hex(text) : marker_named(text);
    }
    if (!entry) throw_wrong_kind(member, "a list of \"0x…\" addresses and context words");
    storage.callchain.push_back(*entry);
  }
  chain = storage.callchain;
}

bool Callchain::match(std::string_view& text, std::span<const u64>& chain, Storage& storage) {
  if (!take_prefix(text, "[")) return false;
  storage.callchain.clear();
  do {
    u64& entry = storage.callchain.emplace_back();
    if (text.starts_with("\"0x")) {
      if (!HexNumber::match(text, entry, storage)) return false;
    } else {
      std::string_view word;
      const auto marker = Text::match(text, word, storage) ? marker_named(word) : std::nullopt;
      if (!marker) return false;
      entry = *marker;
    }
  } while (take_prefix(text, ","));
  chain = storage.callchain;
  return take_prefix(text, "]");
}

void RegisterSet::write(Json& json, const Registers& registers) {
  put(json, R"({"abi":")", name_of(registers.abi), "\"");
  for (u64 mask = registers.mask; mask != 0; mask &= mask - 1) {
    const unsigned number = std::countr_zero(mask);
    put(json, ",\"", register_name(registers.abi, number), "\":");
    HexNumber::write(json, registers.values[number]);
  }
  json.push_back('}');
}

void RegisterSet::parse(const Member& member, Registers& registers, Storage& /*storage*/) {
  const auto fields = as<simdjson::dom::object>(member, "an object");
  std::string_view abi;
  if (fields["abi"].get(abi) != simdjson::SUCCESS) {
    throw_wrong_kind(member, "an object with an \"abi\"");
  }
  registers.abi = abi_named(abi);
  for (const Member& field : fields) {
    if (const auto number = register_named(registers.abi, field.key)) {
      registers.set(*number, as_u64(field));
    }
  }
}

// The writer puts registers in the order of their numbers.
bool RegisterSet::match(std::string_view& text, Registers& registers, Storage& storage) {
  std::string_view name;
  if (!take_prefix(text, R"({"abi":)") || !Text::match(text, name, storage)) return false;
  registers.abi = abi_named(name);
  for (unsigned number = 0; take_prefix(text, ","); ++number) {
    u64 value = 0;
    if (!Text::match(text, name, storage) || !take_prefix(text, ":")) return false;
    while (number < Registers::kCount && register_name(registers.abi, number) != name) ++number;
    if (number == Registers::kCount || !HexNumber::match(text, value, storage)) return false;
    registers.set(number, value);
  }
  return take_prefix(text, "}");
}

void CounterList::write(Json& json, std::span<const Counter> counters) {
  for (const Counter& counter : counters) {
    json.push_back(&counter == counters.data() ? '[' : ',');
    const size_t first_comma = json.size();
    for_each_counter_field(counter, FieldWriter{json});
    json[first_comma] = '{';
    json.push_back('}');
  }
  json.push_back(']');
}

void CounterList::parse(const Member& member, std::span<const Counter>& counters,
                        Storage& storage) {
  storage.counters.clear();
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    simdjson::dom::object fields;
    if (element.get(fields) != simdjson::SUCCESS) throw_wrong_kind(member, "a list of objects");
    Counter& counter = storage.counters.emplace_back();
    for (const Member& field : fields) for_each_counter_field(counter, FieldParser{field, storage});
  }
  counters = storage.counters;
}

void HexBytes::write(Json& json, Bytes bytes) { put(json, "\"", to_hex(bytes), "\""); }

void HexBytes::parse(const Member& member, Bytes& bytes, Storage& storage) {
  auto decoded = from_hex(as_text(member));
  if (!decoded) throw BadEvent("\"{}\" must be hexadecimal bytes", member.key);
  bytes = storage.strings.emplace_back(std::move(*decoded));
}

void BuildIdText::write(Json& json, const BuildId& id) { put(json, "\"", id.hex(), "\""); }

void BuildIdText::parse(const Member& member, BuildId& id, Storage& /*storage*/) {
  auto parsed = BuildId::from_hex(as_text(member));
  if (!parsed) throw_wrong_kind(member, "hexadecimal bytes");
  id = std::move(*parsed);
}

void InodeText::write(Json& json, const Inode& inode) {
  fmt::format_to(fmt::appender(json), FMT_COMPILE("\"{}:{}:{}:{}\""), inode.device_major,
                 inode.device_minor, inode.number, inode.generation);
}

void InodeText::parse(const Member& member, Inode& inode, Storage& /*storage*/) {
  std::string_view text = as_text(member);
  const auto next = [&] {
    const auto number = parse_number<u64>(take_until(text, ':'));
    if (!number) throw_wrong_kind(member, "MAJOR:MINOR:INODE:GENERATION");
    return *number;
  };
  inode = {static_cast<u32>(next()), static_cast<u32>(next()), next(), next()};
}

void OtherFields::write(Json& json, const Fields& fields) {
  std::string members;
  append_members(members, fields);
  put(json, members);
}

}  // namespace perfpipe::ndjson
