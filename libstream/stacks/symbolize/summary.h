#pragma once

#include <array>
#include <map>
#include <string>

#include "base/log.h"
#include "event/frame.h"
#include "event/losses.h"
#include "stacks/symbolize/advice.h"
#include "stacks/symbolize/runtime_notes.h"

namespace perfpipe::symbolize {

// Counts a sample once, however many of its frames are added.
struct Tally {
  u64 samples = 0;
  u64 last_sample = 0;
  Tally* total = nullptr;

  // `number` tells the sample from all others, and is not 0.
  void add(u64 number, u64 count) {
    for (Tally* tally = this; tally && tally->last_sample != number; tally = tally->total) {
      tally->last_sample = number;
      tally->samples += count;
    }
  }
};

// What was missing from the stacks of all recordings.
struct Summary {
  using ByObject = std::map<std::string, u64>;

  struct Tallies {
    Tally total;
    std::map<std::string, Tally> by_object;
  };

  u64 samples = 0;
  Losses losses;
  u64 not_unwound = 0;                      // had stack copies of another architecture
  std::array<ByObject, kCauseCount> flaws;  // by Cause
  bool has_other_recorders = false;         // than pcap-rec

  u64 samples_named = 0;
  u64 samples_written = 0;  // One stack of a waiting thread can stand for many waits.
  Tally with_unnamed;
  std::map<std::string, Tallies> unnamed;  // by `why`
  Tallies unverified;
  Tally doubtful;
  RuntimeNotes runtimes;

  // The result is null for a frame with a name that can be relied on, and otherwise stays valid.
  Tally* tally_of(const Frame& frame, bool is_verified);

  // Says what was missing, and how to get it. Returns whether anything was.
  bool report(const Log& log) const;
};

}  // namespace perfpipe::symbolize
