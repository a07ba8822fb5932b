#pragma once

#include <optional>
#include <string_view>

#include "base/types.h"

namespace perfpipe {

// Whose code ran. The numbers are those of PERF_RECORD_MISC_CPUMODE_MASK.
enum class CpuMode : u8 { kUnknown, kKernel, kUser, kHypervisor, kGuestKernel, kGuestUser };

std::string_view name_of(CpuMode mode);
CpuMode cpu_mode_named(std::string_view name);

// A call chain entry is an address, or a marker that says whose addresses follow.
inline constexpr u64 kFirstContextMarker = static_cast<u64>(-4095);
inline constexpr u64 kKernelMarker = static_cast<u64>(-128);
inline constexpr u64 kUserMarker = static_cast<u64>(-512);
inline constexpr u64 kUserDeferredMarker = static_cast<u64>(-640);  // a cookie follows

inline bool is_context_marker(u64 entry) { return entry >= kFirstContextMarker; }
CpuMode mode_after_marker(u64 marker);
// Empty for a marker that has no name.
std::string_view marker_name(u64 marker);
std::optional<u64> marker_named(std::string_view name);

}  // namespace perfpipe
