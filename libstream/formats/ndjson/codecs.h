// A codec says how one kind of value is spelled in JSON. It has up to three functions:
//
//   write  appends the value;
//   parse  reads it from any spelling, and throws BadEvent if it is of another kind;
//   match  takes it from the front of a text if it is spelled as `write` spells it. After a failure
//          the text is of no use.
//
// The fast paths inline all that they call, so what is long or rare is marked to stay out of line.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <deque>
#include <limits>

#include "base/text.h"
#include "event/sample.h"
#include "formats/ndjson/dom.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {

// Unlike a string, this buffer grows without being filled.
using Json = fmt::memory_buffer;

template <class... Parts>
[[gnu::always_inline]] inline void put(Json& json, const Parts&... parts) {
  const size_t start = json.size();
  json.resize((start + ... + std::string_view(parts).size()));
  char* out = json.data() + start;
  ((out = std::copy_n(std::string_view(parts).data(), std::string_view(parts).size(), out)), ...);
}

// What parsed values point to, where they cannot point into the line.
struct Storage {
  std::vector<u64> callchain;
  std::vector<Counter> counters;
  std::deque<std::string> strings;
};

template <class Codec>
struct Always : Codec {
  static constexpr bool kIsAlwaysWritten = true;
};

struct Flag {
  static void write(Json& json, bool /*flag*/) { put(json, "true"); }
  static void parse(const Member& member, bool& flag, Storage&) {
    flag = as<bool>(member, "true or false");
  }
  static bool match(std::string_view& text, bool& flag, Storage&) {
    return flag = take_prefix(text, "true");
  }
};

struct Decimal {
  static void write(Json& json, std::integral auto number) {
    constexpr size_t kMostDigits = 20;
    json.reserve(json.size() + kMostDigits);
    json.resize(fmt::format_to(json.end(), FMT_COMPILE("{}"), number) - json.data());
  }
  static void parse(const Member& member, i32& id, Storage&) { id = as_task_id(member); }
  static void parse(const Member& member, std::unsigned_integral auto& number, Storage&) {
    number = as_u64(member);
  }
  template <class T>
  [[gnu::always_inline]] static bool match(std::string_view& text, T& number, Storage&) {
    const size_t most = std::min<size_t>(text.size(), std::numeric_limits<T>::digits10);
    size_t size = 0;
    for (number = 0; size < most && text[size] >= '0' && text[size] <= '9'; ++size) {
      number = number * 10 + (text[size] - '0');
    }
    const bool is_valid = size == 1 || (size > 1 && text.front() != '0');
    text.remove_prefix(size);
    return is_valid;
  }
};

struct HexNumber {
  static void write(Json& json, auto number) {
    char digits[kMaxHexDigits];
    put(json, "\"0x", Bytes(digits, put_hex_digits(digits, static_cast<u64>(number))), "\"");
  }
  template <class T>
  static void parse(const Member& member, T& number, Storage&) {
    number = T{as_u64(member)};
  }
  template <class T>
  [[gnu::always_inline]] static bool match(std::string_view& text, T& number, Storage&) {
    u64 bits = 0;
    if (!take_prefix(text, "\"0x") || !take_hex_digits(text, bits)) return false;
    number = T{bits};
    return take_prefix(text, "\"");
  }
};

struct Text {
  [[gnu::noinline]] static void write(Json& json, Bytes bytes);
  static void parse(const Member& member, std::string_view& bytes, Storage& storage);
  static void parse(const Member& member, std::string& bytes, Storage& storage);
  [[gnu::always_inline]] static bool match(std::string_view& text, std::string_view& bytes,
                                           Storage&) {
    if (!take_prefix(text, "\"")) return false;
    bytes = text.substr(0, plain_length(text));
    text.remove_prefix(bytes.size());
    return take_prefix(text, "\"");
  }
};

// An enumerator is spelled as name_of spells it, and `named` is the way back.
template <auto named>
struct Word {
  using Enum = decltype(named(""));

  static void write(Json& json, Enum value) { put(json, "\"", name_of(value), "\""); }
  static void parse(const Member& member, Enum& value, Storage&) { value = named(as_text(member)); }
  static bool match(std::string_view& text, Enum& value, Storage& storage) {
    std::string_view name;
    if (!Text::match(text, name, storage)) return false;
    value = named(name);
    return true;
  }
};

struct WindowBounds {
  [[gnu::noinline]] static void write(Json& json, const Window& window);
  static void parse(const Member& member, Window& window, Storage& storage);
  [[gnu::noinline]] static bool match(std::string_view& text, Window& window, Storage& storage);
};

struct Callchain {
  [[gnu::noinline]] static void write(Json& json, std::span<const u64> chain);
  static void parse(const Member& member, std::span<const u64>& chain, Storage& storage);
  [[gnu::noinline]] static bool match(std::string_view& text, std::span<const u64>& chain,
                                      Storage& storage);
};

struct RegisterSet {
  [[gnu::noinline]] static void write(Json& json, const Registers& registers);
  static void parse(const Member& member, Registers& registers, Storage& storage);
  [[gnu::noinline]] static bool match(std::string_view& text, Registers& registers,
                                      Storage& storage);
};

struct CounterList {
  [[gnu::noinline]] static void write(Json& json, std::span<const Counter> counters);
  static void parse(const Member& member, std::span<const Counter>& counters, Storage& storage);
};

struct HexBytes {
  [[gnu::noinline]] static void write(Json& json, Bytes bytes);
  static void parse(const Member& member, Bytes& bytes, Storage& storage);
};

// Many frames repeat the same build id and inode, so the fast path matches them as plain text.
struct BuildIdText : Text {
  [[gnu::noinline]] static void write(Json& json, const BuildId& id);
  static void parse(const Member& member, BuildId& id, Storage& storage);
};

struct InodeText : Text {
  [[gnu::noinline]] static void write(Json& json, const Inode& inode);
  static void parse(const Member& member, Inode& inode, Storage& storage);
};

// This stands for all fields that have no row. Each is written under its own name.
struct OtherFields {
  [[gnu::noinline]] static void write(Json& json, const Fields& fields);
};

}  // namespace perfpipe::ndjson
