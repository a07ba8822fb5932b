#include "base/text.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <array>
#include <bit>
#include <boost/algorithm/hex.hpp>

namespace perfpipe {

std::pair<u64, size_t> leading_hex(std::string_view text) {
  // std::from_chars is slower, and streams are full of addresses.
  static constexpr auto kValues = [] {
    std::array<signed char, 256> values{};
    values.fill(-1);
    for (signed char value = 0; value < 16; ++value) {
      values["0123456789abcdef"[value]] = values["0123456789ABCDEF"[value]] = value;
    }
    return values;
  }();
  const std::string_view digits = text.substr(0, 16);
  size_t count = 0;
  u64 bits = 0;
#pragma GCC unroll 16
  for (; count < 16; ++count) {
    const int value = count < digits.size() ? kValues[static_cast<u8>(digits[count])] : -1;
    if (value < 0) break;
    bits = bits << 4 | value;
  }
  return {bits, count};
}

std::optional<u64> parse_hex(std::string_view text) {
  if (!take_prefix(text, "0x")) take_prefix(text, "0X");
  while (text.size() > 16 && take_prefix(text, "0")) continue;
  u64 number = 0;
  return take_hex_digits(text, number) && text.empty() ? std::optional(number) : std::nullopt;
}

std::string to_hex(Bytes bytes) {
  std::string digits(2 * bytes.size(), '\0');
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), digits.begin());
  return digits;
}

std::optional<std::string> from_hex(std::string_view digits) try {
  std::string bytes(digits.size() / 2, '\0');
  boost::algorithm::unhex(digits.begin(), digits.end(), bytes.begin());
  return bytes;
} catch (const boost::algorithm::hex_decode_error&) {
  return std::nullopt;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) parts.push_back(take_until(text, separator));
  return parts;
}

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

size_t utf8_length(Bytes bytes) {
  if (bytes.empty()) return 0;
  const size_t length = std::countl_one(static_cast<u8>(bytes[0]));
  if (length == 0) return 1;
  return length <= bytes.size() && simdjson::validate_utf8(bytes.data(), length) ? length : 0;
}

std::string printable(Bytes bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = utf8_length(bytes);
    const u8 first = bytes[0];
    const bool is_c1_control = length == 2 && first == 0xc2 && static_cast<u8>(bytes[1]) < 0xa0;
    if (length == 0 || first < ' ' || first == 0x7f || is_c1_control) {
      text += fmt::format("\\x{:02x}", first);
      bytes.remove_prefix(1);
    } else {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return text;
}

std::optional<u64> parse_size(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<u64> number = parse_number<u64>(text.substr(0, digits));
  text.remove_prefix(digits);
  const size_t power = text.empty() ? 0 : std::string_view("KMGT").find(std::toupper(text[0])) + 1;
  text.remove_prefix(power != 0 ? 1 : 0);
  const bool is_unit = text.empty() || text == "B" || text == "iB";
  if (!number || !is_unit || *number > ~u64{0} >> 10 * power) return std::nullopt;
  return *number << 10 * power;
}

std::string human_size(u64 bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  const char* prefix = "kMGTPE";
  for (; size >= 999.95; ++prefix) size /= 1000;
  return fmt::format("{:.1f} {}B", size, *prefix);
}

}  // namespace perfpipe
