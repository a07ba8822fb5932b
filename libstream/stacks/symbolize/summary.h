#pragma once

#include <array>
#include <string>

#include "base/log.h"
#include "event/record.h"
#include "stacks/symbolize/site.h"

namespace perfpipe::symbolize {

// Why a stack does not reach its root.
enum class Cut : u8 { kCopyEnded, kNoWayOn, kChainLimit, kOtherArchitecture, kEarlier };

// What was missing from the stacks, apart from names, which the sites count themselves.
struct Tally {
  u64 samples = 0;
  std::array<u64, 5> cut{};  // by Cut
  u64 not_unwound = 0;       // had stack copies of another architecture
  u64 lost = 0;
};

// Says what was missing, and how to get it. Returns whether anything was.
bool report_shortfalls(const Tally& tally, const SiteTable& sites, const Log& log);

}  // namespace perfpipe::symbolize
