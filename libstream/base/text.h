// Numbers and bytes to and from text.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe {

// The number that all of `text` spells, if it fits.
template <class T>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Removes `prefix` from `text`, if it starts with that.
[[gnu::always_inline]] inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || std::memcmp(text.data(), prefix.data(), prefix.size()) != 0) {
    return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

// The number that the first hexadecimal digits of `text` spell, up to 16, and how many they are.
std::pair<u64, size_t> leading_hex(std::string_view text);
// Removes those digits. False if there is none.
inline bool take_hex_digits(std::string_view& text, u64& number) {
  const auto [value, count] = leading_hex(text);
  number = value;
  text.remove_prefix(count);
  return count > 0;
}
// A hexadecimal number, with or without "0x".
std::optional<u64> parse_hex(std::string_view text);

// Two lower-case digits for each byte.
std::string to_hex(Bytes bytes);
std::optional<std::string> from_hex(std::string_view digits);

// Removes from `text` all up to and including the first `separator`, and returns what preceded it.
std::string_view take_until(std::string_view& text, char separator);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trimmed(std::string_view text);
std::string_view base_name(std::string_view path);

// The length of the well-formed UTF-8 character that `bytes` start with, or 0.
size_t utf8_length(Bytes bytes);

// Valid UTF-8 that cannot steer a terminal: control characters and stray bytes become \xNN.
std::string printable(Bytes bytes);

// Such as "12.3 MB".
std::string human_size(u64 bytes);
// The bytes in a size such as "512", "100K" or "2GiB". Each letter is a power of 1024.
std::optional<u64> parse_size(std::string_view text);

}  // namespace perfpipe
