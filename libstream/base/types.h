#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace perfpipe {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

// Borrowed bytes that need not be text.
using Bytes = std::string_view;

// One instruction has three addresses, and mixing them up gives plausible wrong names.
using Address = u64;             // where it ran
enum class FileOffset : u64 {};  // where it lies in its file
enum class ElfAddress : u64 {};  // what the file's symbols and DWARF call it

// Reads a value from memory of any alignment.
template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
Bytes bytes_of(const T* first, size_t count = 1) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

}  // namespace perfpipe
