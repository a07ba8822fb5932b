// A record as it lies in a recording, and the numbers that <linux/perf_event.h> lacks.
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"

namespace perfpipe::perfdata {

namespace record_type {
inline constexpr u32 kCallchainDeferred = 22;

// From here on the recorder is the author, not the kernel: no trailer, and no place in time.
inline constexpr u32 kFirstOfRecorder = 64;
inline constexpr u32 kAttr = 64;
inline constexpr u32 kEventType = 65;
inline constexpr u32 kTracingData = 66;
inline constexpr u32 kFinishedRound = 68;
inline constexpr u32 kAuxtrace = 71;
inline constexpr u32 kEventUpdate = 78;
inline constexpr u32 kFeature = 80;
inline constexpr u32 kCompressed = 81;
inline constexpr u32 kFinishedInit = 82;
inline constexpr u32 kCompressed2 = 83;

inline constexpr u32 kFirstOfSimpleperf = 32768;
inline constexpr u32 kSimpleperfEventIds = 32774;
inline constexpr u32 kSimpleperfTracingData = 32777;
inline constexpr u32 kLastOfSimpleperf = 33023;
}  // namespace record_type

template <class T>
T load_in(std::endian order, const char* from) {
  const T value = load<T>(from);
  return order == std::endian::native ? value : byte_swapped(value);
}

// A C bit-field within a 64-bit word. Big-endian compilers allot them from the top.
inline u64 bit_field(u64 word, unsigned first, unsigned width, std::endian order) {
  const unsigned shift = order == std::endian::little ? first : 64 - first - width;
  return word >> shift & ((u64{1} << width) - 1);
}

struct RawRecord {
  static constexpr size_t kHeaderSize = 8;

  Bytes bytes;     // the header included
  u64 offset = 0;  // in the input; of the compressed record, if it came out of one
  u32 type = 0;
  u16 misc = 0;
  std::endian order = std::endian::native;

  // Reads only the header, and believes its size.
  static RawRecord at(const char* header, std::endian order, u64 offset) {
    return {.bytes = {header, load_in<u16>(order, header + 6)},
            .offset = offset,
            .type = load_in<u32>(order, header),
            .misc = load_in<u16>(order, header + 4),
            .order = order};
  }

  bool is_sample() const { return type == PERF_RECORD_SAMPLE; }
  bool is_from_kernel() const { return type < record_type::kFirstOfRecorder; }
  Cursor body() const {
    return Cursor({bytes.data() + kHeaderSize, bytes.size() - kHeaderSize}, order,
                  offset + kHeaderSize);
  }
};

}  // namespace perfpipe::perfdata
