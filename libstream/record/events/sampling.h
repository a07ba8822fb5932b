#pragma once

#include <ctime>

#include "base/types.h"

namespace perfpipe::recorder {

enum class CallGraph : u8 { kNone, kFramePointers, kStackCopy };

// These settings say what each sample holds, and how often one is taken.
struct Sampling {
  static constexpr u64 kDefaultFrequency = 997;  // a prime, so as not to keep step with timers
  static constexpr u32 kUsualStackSize = 32768;
  static constexpr u32 kLargestStackSize = 65528;

  // With neither, each event takes its default.
  u64 frequency = 0;
  u64 period = 0;
  CallGraph call_graph = CallGraph::kStackCopy;
  u32 stack_size = kUsualStackSize;
  bool may_copy_more = true;  // the user named no size, so the largest is taken where it fits
  bool data_addresses = false;
  bool cpu = false;
  bool cgroups = false;
  clockid_t clock = CLOCK_MONOTONIC;  // the clock of jitdump files
};

}  // namespace perfpipe::recorder
