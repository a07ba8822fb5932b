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

// These are in the order of State.
constexpr std::array<Ramp, 3> kStates = {{{kStateNames[0], 0xf58a6b, 0xfdb86e},
                                          {kStateNames[1], 0x93b4e8, 0xbfd4f2},
                                          {kStateNames[2], 0x8fce7a, 0xbde39a}}};
constexpr std::array<std::string_view, 3> kInks = {"#d9481c", "#2f66c4", "#2f9332"};
constexpr std::array<std::string_view, 3> kAreas = {"#f6a06d", "#a9c4ed", "#8fce7a"};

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

Palette::Meaning meaning_for(const Stacks& stacks) {
  if (stacks.compares()) return Palette::Meaning::kChange;
  return stacks.has_waits() ? Palette::Meaning::kState : Palette::Meaning::kKind;
}

}  // namespace

Palette::Palette(const Stacks& stacks, const LabelTable& labels) : meaning_(meaning_for(stacks)) {
  if (meaning_ == Meaning::kChange) {
    for (int step = -kSteps; step <= kSteps; ++step) {
      colours_.push_back(blend(kSame, step < 0 ? kShrunk : kGrown, std::fabs(step) / kSteps));
    }
    colours_.push_back(blend(kGone, kGone, 0));
    legend_ = {{"grew", kVanished - 2}, {"same", kSteps}, {"shrank", 1}, {"vanished", kVanished}};
    return;
  }

  const auto ramps = meaning_ == Meaning::kState ? std::span<const Ramp>(kStates) : kKinds;
  std::vector<bool> is_used(ramps.size(), meaning_ == Meaning::kState);
  for (const Label& label : labels.all()) is_used[of_label(label) / kShades] = true;
  for (size_t at = 0; at < ramps.size(); ++at) {
    const Ramp& ramp = ramps[at];
    if (is_used[at]) legend_.push_back({ramp.caption, colours_.size() + kShades / 2});
    for (size_t shade = 0; shade < kShades; ++shade) {
      colours_.push_back(blend(ramp.from, ramp.to, static_cast<double>(shade) / (kShades - 1)));
    }
  }
}

size_t Palette::of_label(const Label& label) const {
  const size_t shade = hash_bytes(label.name) % kShades;
  if (meaning_ != Meaning::kKind) return shade;
  const bool is_unnamed = label.kind == profile::FrameKind::kUser && label.name.starts_with('[') &&
                          label.name.ends_with(']');
  return (is_unnamed ? kUnnamed : static_cast<size_t>(label.kind)) * kShades + shade;
}

size_t Palette::of_root() const {
  return (meaning_ == Meaning::kKind ? kKinds.size() : 1) * kShades - 1;
}

size_t Palette::in_main_state(size_t shade, const ByState& parts) {
  const auto is_lighter = [](profile::Weight a, profile::Weight b) { return b > a; };
  return (std::ranges::max_element(parts, is_lighter) - parts.begin()) * kShades + shade;
}

// The square root keeps small changes visible.
size_t Palette::of_change(double points, bool has_vanished) {
  if (has_vanished) return kVanished;
  const double strength = std::sqrt(std::min(std::abs(points) / kPointsForFullColour, 1.0));
  return kSteps + std::lround(std::copysign(strength * kSteps, points));
}

std::string_view Palette::ink_of(size_t state) { return kInks.at(state); }
std::string_view Palette::area_of(size_t state) { return kAreas.at(state); }

}  // namespace perfpipe::flame
