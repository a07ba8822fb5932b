#include "formats/ndjson/json_text.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace perfpipe::ndjson {
namespace {

bool needs_no_escape(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

// The escapes are the characters from U+F780 to U+F7FF.
bool starts_with_byte_escape(std::string_view text) {
  return text.size() >= 3 && (text.starts_with("\xef\x9e") || text.starts_with("\xef\x9f"));
}

// Returns how many of the bytes it used.
size_t append_special(std::string& json, Bytes bytes) {
  const u8 first = bytes[0];
  const size_t length = starts_with_byte_escape(bytes) ? 0 : utf8_length(bytes);
  const auto out = std::back_inserter(json);
  if (length == 0) {
    fmt::format_to(out, "\\uf7{:02x}", first);
    return 1;
  }
  const u8 last = bytes[length - 1];
  if (first == '"' || first == '\\') {
    json += {'\\', bytes[0]};
  } else if (first == '\n' || first == '\t') {
    json += first == '\n' ? "\\n" : "\\t";
  } else if (length == 1 || (first == 0xc2 && last < 0xa0)) {  // would steer a terminal
    fmt::format_to(out, "\\u{:04x}", last);
  } else {
    json += bytes.substr(0, length);
  }
  return length;
}

struct ValueAppender {
  std::string& json;

  void operator()(std::monostate) const { json += "null"; }
  void operator()(bool flag) const { json += flag ? "true" : "false"; }
  void operator()(std::integral auto number) const {
    const fmt::format_int digits(number);
    json.append(digits.data(), digits.size());
  }
  void operator()(double number) const {
    // Adding zero takes the sign off -0, which would be read back as an integer without one.
    json += std::isfinite(number) ? fmt::to_string(number + 0.0) : "null";
  }
  void operator()(Hex pattern) const {
    char digits[kMaxHexDigits];
    json.append("\"0x").append(digits, put_hex_digits(digits, pattern.bits)) += '"';
  }
  void operator()(const std::string& text) const { append_string(json, text); }
  void operator()(const Array& elements) const {
    json += '[';
    for (const Value& element : elements) {
      if (&element != elements.data()) json += ',';
      append_value(json, element);
    }
    json += ']';
  }
  void operator()(const Fields& fields) const {
    const size_t start = json.size();
    append_members(json, fields);
    json.replace(start, 1, "{") += '}';  // the brace replaces the first comma
  }
};

}  // namespace

size_t plain_length(Bytes bytes) {
  constexpr u64 kEachByte = 0x0101010101010101;
  size_t length = 0;
  for (; length + sizeof(u64) <= bytes.size(); length += sizeof(u64)) {
    // Each term sets the top bit of the first byte of its kind, and perhaps those of later bytes.
    const u64 word = load<u64>(&bytes[length]);
    const u64 special =
        ((word - ' ' * kEachByte) | word | (word + kEachByte) |
         ((word ^ '"' * kEachByte) - kEachByte) | ((word ^ '\\' * kEachByte) - kEachByte)) &
        0x80 * kEachByte;
    if (special != 0) return length + std::countr_zero(special) / 8;
  }
  while (length < bytes.size() && needs_no_escape(bytes[length])) ++length;
  return length;
}

void append_string(std::string& json, Bytes bytes) {
  json += '"';
  while (!bytes.empty()) {
    const size_t plain = plain_length(bytes);
    json += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    if (!bytes.empty()) bytes.remove_prefix(append_special(json, bytes));
  }
  json += '"';
}

void append_value(std::string& json, const Value& value) {
  std::visit(ValueAppender{json}, value.variant());
}

void append_members(std::string& json, const Fields& fields) {
  for (const Field& field : fields.all()) {
    json += ',';
    append_string(json, field.name);
    json += ':';
    append_value(json, field.value);
  }
}

std::string unescape_bytes(std::string_view text) {
  if (!may_hold_escapes(text)) return std::string(text);
  std::string bytes;
  while (!text.empty()) {
    const bool is_escape = starts_with_byte_escape(text);
    bytes += is_escape ? static_cast<char>((text[1] & 3) << 6 | (text[2] & 0x3f)) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return bytes;
}

}  // namespace perfpipe::ndjson
