// What a recording may ask of the reader. pevt-decode(1) lists these for users.
#pragma once

#include "base/types.h"

namespace perfpipe::perfdata {

inline constexpr u64 kMaxEvents = u64{1} << 16;
inline constexpr u64 kMaxEventIds = u64{1} << 22;
// One record or feature may have this many fields and list elements.
inline constexpr u64 kMaxValues = u64{1} << 21;
// This bounds tracing data, and the records of simpleperf that outgrow a 16-bit size.
inline constexpr u64 kMaxLongRecordSize = u64{64} << 20;
// Compressed data may expand to this size, and beyond it by this ratio.
inline constexpr u64 kFreeExpansion = u64{128} << 20;
inline constexpr u64 kMaxExpansionRatio = 4096;
inline constexpr int kMaxZstdWindowLog = 27;
// Records that wait for their turn may take this much. Past it the oldest go early.
inline constexpr u64 kMaxOrderingMemory = u64{512} << 20;
// Records may queue up to this size behind a sample whose call chain is deferred, then overtake it.
inline constexpr u64 kMaxDeferralMemory = u64{16} << 20;
// Samples that were overtaken may take this much. Past it they go without their user frames.
inline constexpr u64 kMaxDeferredSampleMemory = u64{128} << 20;
// Damage beyond this many places is counted, not listed.
inline constexpr u64 kMaxListedDamage = 20;

}  // namespace perfpipe::perfdata
