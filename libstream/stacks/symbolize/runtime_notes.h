#pragma once

#include <map>

#include "base/log.h"
#include "runtimes/runtime.h"

namespace perfpipe::symbolize {

// What the summary says of language runtimes.
struct RuntimeNotes {
  struct Seen {
    u64 samples = 0;
    bool has_list = false;
  };

  std::map<const runtimes::Runtime*, Seen> runtimes;

  // This names each runtime that listed no code, and the fix.
  void report(u64 all_samples, u64 doubtful_samples, const Log& log) const;
};

}  // namespace perfpipe::symbolize
