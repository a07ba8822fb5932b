// Values as JSON text.
//
// Names are bytes, and JSON is Unicode. A byte 0xNN that is not part of valid UTF-8 is written as
// the private-use character U+F7NN, which jq and editors leave alone. A name that really holds one
// of those characters has each of its three bytes escaped, so the escape can always be reversed.
#pragma once

#include <bit>
#include <string>

#include "base/cursor.h"
#include "event/value.h"

namespace perfpipe::ndjson {

// Returns how many bytes at the start need no escape in a JSON string.
size_t plain_length(Bytes bytes);

void append_string(std::string& json, Bytes bytes);
void append_value(std::string& json, const Value& value);
// Appends each field as `,"name":value`.
void append_members(std::string& json, const Fields& fields);

// The fast path knows the parts of a line by these beginnings.
inline constexpr std::string_view kSampleStart = R"({"type":"sample")";
inline constexpr std::string_view kStackStart = R"(,"stack":[)";
inline constexpr std::string_view kFrameStart = R"({"ip":"0x)";

inline bool may_hold_escapes(std::string_view text) { return text.find('\xef') != text.npos; }
// Returns the bytes that a parsed JSON string stands for.
std::string unescape_bytes(std::string_view text);

inline constexpr size_t kMaxHexDigits = 16;
// Writes a number's hexadecimal digits and returns their end. It needs room for kMaxHexDigits.
inline char* put_hex_digits(char* out, u64 number) {
  static_assert(std::endian::native == std::endian::little);
  const auto eight_digits = [](u64 half) {
    constexpr u64 kEachByte = 0x0101010101010101;
    half = (half | half << 16) & 0x0000ffff0000ffff;
    half = (half | half << 8) & 0x00ff00ff00ff00ff;
    half = (half | half << 4) & 0x0f * kEachByte;
    const u64 is_letter = (half + 6 * kEachByte) >> 4 & kEachByte;
    return byte_swapped(half + '0' * kEachByte + is_letter * ('a' - '0' - 10));
  };
  const int leading_zeros = std::countl_zero(number | 1) / 4;
  number <<= 4 * leading_zeros;
  const u64 digits[] = {eight_digits(number >> 32), eight_digits(number & 0xffffffff)};
  std::memcpy(out, digits, sizeof digits);
  return out + kMaxHexDigits - leading_zeros;
}

}  // namespace perfpipe::ndjson
