#pragma once

#include "base/cursor.h"

namespace perfpipe::elf {

// These read DWARF's numbers of variable length. Bits beyond the 64th are dropped.
inline u64 take_uleb(Cursor& cursor) {
  u64 value = 0;
  for (u64 shift = 0;; shift += 7) {
    const u8 byte = cursor.read<u8>("LEB128");
    if (shift < 64) value |= u64{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

inline i64 take_sleb(Cursor& cursor) {
  const u64 start = cursor.offset();
  const u64 value = take_uleb(cursor);
  const u64 unused_bits = 64 - std::min<u64>(7 * (cursor.offset() - start), 64);
  return static_cast<i64>(value << unused_bits) >> unused_bits;
}

}  // namespace perfpipe::elf
