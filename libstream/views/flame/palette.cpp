#include "views/flame/palette.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/hash.h"

namespace perfpipe::flame {
namespace {

// All colours are light enough for dark text.
struct Ramp {
  std::string_view caption;
  u32 from;
  u32 to;
};

// The ramps are in the order of FrameKind, and the last is for frames without a name.
constexpr std::array<Ramp, 5> kKinds = {{{"user", 0xf58a6b, 0xfdcb6e},
                                         {"kernel", 0x8fabf2, 0xb9c4fa},
                                         {"inlined", 0x7fd1cf, 0xb0e6e2},
                                         {"JIT", 0x92cf72, 0xc3e38c},
                                         {"unnamed", 0xcdc8c2, 0xdedad5}}};
constexpr size_t kUnnamed = kKinds.size() - 1;
constexpr size_t kShades = 32;

// A comparison has kSteps blues, grey, kSteps reds, and the colour of what vanished.
constexpr int kSteps = 8;
constexpr size_t kVanished = 2 * kSteps + 1;
constexpr double kPointsForFullColour = 20;
constexpr u32 kShrunk = 0x5b9bf0;
constexpr u32 kSame = 0xe8e8e8;
constexpr u32 kGrown = 0xf7665a;
constexpr u32 kGone = 0xbfb0f0;

std::string blend(u32 from, u32 to, double part) {
  const auto channel = [&](int shift) {
    return std::lround(std::lerp(from >> shift & 0xff, to >> shift & 0xff, part));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0));
}

}  // namespace

Palette::Palette(const Stacks& stacks) {
  if (stacks.options().compare) {
    for (int step = -kSteps; step <= kSteps; ++step) {
      colours_.push_back(blend(kSame, step < 0 ? kShrunk : kGrown, std::fabs(step) / kSteps));
    }
    colours_.push_back(blend(kGone, kGone, 0));
    legend_ = {{"grew", kVanished - 2}, {"same", kSteps}, {"shrank", 1}, {"vanished", kVanished}};
    return;
  }

  std::array<bool, kKinds.size()> is_used{};
  for (u32 id = 0; id < stacks.label_count(); ++id)
    is_used[of_label(stacks.label(id)) / kShades] = true;
  for (size_t kind = 0; kind < kKinds.size(); ++kind) {
    const Ramp& ramp = kKinds[kind];
    if (is_used[kind]) legend_.push_back({ramp.caption, colours_.size() + kShades / 2});
    for (size_t shade = 0; shade < kShades; ++shade) {
      colours_.push_back(blend(ramp.from, ramp.to, static_cast<double>(shade) / (kShades - 1)));
    }
  }
}

size_t Palette::of_label(profile::MarkedName label) {
  const bool is_unnamed = label.kind == profile::FrameKind::kUser && label.name.starts_with('[') &&
                          label.name.ends_with(']');
  const size_t ramp = is_unnamed ? kUnnamed : static_cast<size_t>(label.kind);
  return ramp * kShades + hash_bytes(label.name) % kShades;
}

size_t Palette::of_root() { return kKinds.size() * kShades - 1; }

// flame.js does the same after a zoom. The square root keeps small changes visible.
size_t Palette::of_change(double share_before, double share_after) {
  if (share_after == 0) return kVanished;
  const double points = share_after - share_before;
  const double strength = std::sqrt(std::min(std::abs(points) / kPointsForFullColour, 1.0));
  return kSteps + std::lround(std::copysign(strength * kSteps, points));
}

}  // namespace perfpipe::flame
