#pragma once

#include "base/cursor.h"
#include "event/record.h"

namespace perfpipe::perfdata {

namespace feature {
inline constexpr u64 kTracingData = 1;
inline constexpr u64 kVersion = 5;
inline constexpr u64 kArch = 6;
inline constexpr u64 kNrCpus = 7;
inline constexpr u64 kEventDesc = 12;
inline constexpr u64 kSampleTime = 21;
inline constexpr u64 kDirFormat = 24;
inline constexpr u64 kSimpleperfMetaInfo = 129;
}  // namespace feature

// Returns a `feature` record, or an `unknown` one. `cpu_count` is from `nrcpus`. Throws Malformed.
Record decode_feature(u64 number, Cursor payload, u64 cpu_count);

}  // namespace perfpipe::perfdata
