#include "event/cpu_mode.h"

#include <algorithm>
#include <array>

namespace perfpipe {
namespace {

constexpr std::array<std::string_view, 6> kModeNames = {"unknown",    "kernel",       "user",
                                                        "hypervisor", "guest_kernel", "guest_user"};

struct Marker {
  u64 entry;
  std::string_view name;
  CpuMode mode;
};

constexpr std::array<Marker, 7> kMarkers = {{
    {kUserMarker, "user", CpuMode::kUser},
    {kKernelMarker, "kernel", CpuMode::kKernel},
    {kUserDeferredMarker, "user_deferred", CpuMode::kUser},
    {static_cast<u64>(-32), "hv", CpuMode::kHypervisor},
    {static_cast<u64>(-2048), "guest", CpuMode::kGuestKernel},
    {static_cast<u64>(-2176), "guest_kernel", CpuMode::kGuestKernel},
    {static_cast<u64>(-2560), "guest_user", CpuMode::kGuestUser},
}};

}  // namespace

std::string_view name_of(CpuMode mode) {
  const auto index = static_cast<size_t>(mode);
  return kModeNames[index < kModeNames.size() ? index : 0];
}

CpuMode cpu_mode_named(std::string_view name) {
  const auto* found = std::ranges::find(kModeNames, name);
  return static_cast<CpuMode>(found == kModeNames.end() ? 0 : found - kModeNames.begin());
}

CpuMode mode_after_marker(u64 marker) {
  const auto* found = std::ranges::find(kMarkers, marker, &Marker::entry);
  return found == kMarkers.end() ? CpuMode::kUnknown : found->mode;
}

std::string_view marker_name(u64 marker) {
  const auto* found = std::ranges::find(kMarkers, marker, &Marker::entry);
  return found == kMarkers.end() ? "" : found->name;
}

std::optional<u64> marker_named(std::string_view name) {
  const auto* found = std::ranges::find(kMarkers, name, &Marker::name);
  return found == kMarkers.end() ? std::nullopt : std::optional(found->entry);
}

}  // namespace perfpipe
