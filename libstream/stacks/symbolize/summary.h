#pragma once

#include <array>
#include <map>
#include <string>

#include "base/log.h"

namespace perfpipe::symbolize {

// Why a stack does not reach its root.
enum class Cut : u8 { kCopyEnded, kNoWayOn, kChainLimit, kOtherArchitecture, kEarlier };

// What was missing from the stacks of all recordings.
struct Summary {
  using ByObject = std::map<std::string, u64>;

  u64 samples = 0;
  u64 lost = 0;
  std::array<u64, 5> cut{};  // by Cut
  u64 not_unwound = 0;       // had stack copies of another architecture
  ByObject chains_broken;    // by code that keeps no frame pointer

  u64 frames = 0;
  std::map<std::string, ByObject> unnamed;  // by `why`
  ByObject unverified;

  // Says what was missing, and how to get it. Returns whether anything was.
  bool report(const Log& log) const;
};

}  // namespace perfpipe::symbolize
