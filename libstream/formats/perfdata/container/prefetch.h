// Each record's header tells where the next one is, so without a hint every cache miss is waited
// for in turn. Small records are fetched whole. Large ones hold stack copies, and are of one size.
#pragma once

#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {

// A large record has `lines` cache lines fetched of the one that comes `ahead` places after it.
[[gnu::always_inline]] inline void prefetch_after(const RawRecord& record, size_t ahead,
                                                  size_t lines) {
  constexpr size_t kLineSize = 64;
  constexpr size_t kDistance = 6144;
  constexpr size_t kLinesOfSmallRecord = 3;
  const bool is_large = record.bytes.size() > kDistance / 2;
  const char* later = record.bytes.data() + (is_large ? ahead * record.bytes.size() : kDistance);
  for (size_t line = 0; line < (is_large ? lines : kLinesOfSmallRecord); ++line) {
    __builtin_prefetch(later + line * kLineSize);
  }
}

[[gnu::always_inline]] inline void prefetch_later_headers(const RawRecord& record) {
  prefetch_after(record, 12, 1);
}
[[gnu::always_inline]] inline void prefetch_later_bodies(const RawRecord& record) {
  prefetch_after(record, 2, 32);
}

}  // namespace perfpipe::perfdata
