#pragma once

#include "base/types.h"

namespace perfpipe {

// What a recording says is missing from it. Each view shows this beside its result.
struct Losses {
  u64 samples = 0;
  u64 other_records = 0;  // maps, names of threads and their like
  u64 throttles = 0;      // how often the kernel paused sampling
  u64 damaged_places = 0;
  // In nanoseconds, for how long multiplexed events were enabled, and how much of that they waited.
  u64 multiplexed_time = 0;
  u64 uncounted_time = 0;

  Losses& operator+=(const Losses& more) {
    samples += more.samples;
    other_records += more.other_records;
    throttles += more.throttles;
    damaged_places += more.damaged_places;
    multiplexed_time += more.multiplexed_time;
    uncounted_time += more.uncounted_time;
    return *this;
  }
};

}  // namespace perfpipe
