#pragma once

#include "base/types.h"

namespace perfpipe {

// What a recording says is missing from it. Each view shows this beside its result.
struct Losses {
  u64 samples = 0;
  u64 other_records = 0;  // maps, names of threads and their like
  u64 throttles = 0;      // how often the kernel paused sampling
  u64 damaged_places = 0;

  Losses& operator+=(const Losses& more) {
    samples += more.samples;
    other_records += more.other_records;
    throttles += more.throttles;
    damaged_places += more.damaged_places;
    return *this;
  }
};

}  // namespace perfpipe
