#pragma once

#include <ctime>

#include "event/object_id.h"

namespace perfpipe::recorder {

// The mask has every register that the kernel will sample. Stacks are copied only where this is not
// zero.
#ifdef __x86_64__
inline constexpr u64 kUserRegisters = 0xff0fff;
#else
inline constexpr u64 kUserRegisters = 0;
#endif

enum class CallGraph : u8 { kNone, kFramePointers, kStackCopy };

// These settings say what each sample holds, and how often one is taken.
struct Sampling {
  static constexpr u64 kDefaultFrequency = 997;  // a prime, so as not to keep step with timers
  static constexpr u32 kDefaultStackSize = 32768;
  static constexpr u32 kLargestStackSize = 65528;

  // With neither, each event takes its default.
  u64 frequency = 0;
  u64 period = 0;
  CallGraph call_graph = CallGraph::kStackCopy;
  u32 stack_size = kDefaultStackSize;
  bool data_addresses = false;
  bool cpu = false;
  clockid_t clock = CLOCK_MONOTONIC;  // the clock of jitdump files

  // perf reads unwind tables through the maps that hold them.
  bool needs_data_maps() const { return data_addresses || call_graph == CallGraph::kStackCopy; }
  bool wants_data_map(const ObjectId& object) const {
    return data_addresses || (needs_data_maps() && object.is_file());
  }
};

}  // namespace perfpipe::recorder
