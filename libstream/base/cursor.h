#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/types.h"

namespace perfpipe {

template <class T>
T byte_swapped(T value) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(__builtin_bswap64(value));
  if constexpr (sizeof(T) == 4) return static_cast<T>(__builtin_bswap32(value));
  if constexpr (sizeof(T) == 2) return static_cast<T>(__builtin_bswap16(value));
  return value;
}

// Reads fields in order and throws Malformed, with the field's name and place, rather than run
// past the end. Parsers built on it can be straight lines.
class Cursor {
 public:
  // `offset` is where `bytes` start in their file.
  explicit Cursor(Bytes bytes, std::endian order = std::endian::native, u64 offset = 0)
      : rest_(bytes), end_offset_(offset + bytes.size()), order_(order) {}

  Bytes rest() const { return rest_; }
  size_t remaining() const { return rest_.size(); }
  bool empty() const { return rest_.empty(); }
  u64 offset() const { return end_offset_ - rest_.size(); }
  std::endian order() const { return order_; }

  Bytes take(u64 size, const char* field) {
    if (size > rest_.size()) throw_overrun(size, 1, field);
    const Bytes taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  // Takes `count` elements of `size` bytes. A count from input is checked before it is multiplied.
  Bytes take_array(u64 count, size_t size, const char* field) {
    if (size != 0 && count > rest_.size() / size) throw_overrun(count, size, field);
    return take(count * size, field);
  }

  // A cursor over the next `size` bytes.
  Cursor split(u64 size, const char* field) {
    const u64 start = offset();
    return Cursor(take(size, field), order_, start);
  }

  template <class T>
  T read(const char* field) {
    static_assert(std::is_integral_v<T>);
    const T value = load<T>(take(sizeof(T), field).data());
    return order_ == std::endian::native ? value : byte_swapped(value);
  }

  // Takes `size` bytes and returns those before the first NUL.
  std::string_view padded_string(u64 size, const char* field) {
    const Bytes padded = take(size, field);
    return padded.substr(0, padded.find('\0'));
  }

  // Takes a string and the NUL that ends it.
  std::string_view c_string(const char* field) {
    const size_t size = rest_.find('\0');
    if (size == Bytes::npos) throw_overrun(rest_.size() + 1, 1, field);
    return take(size + 1, field).substr(0, size);
  }

 private:
  [[noreturn]] void throw_overrun(u64 count, size_t size, const char* field) const;

  Bytes rest_;
  u64 end_offset_;
  std::endian order_;
};

}  // namespace perfpipe
