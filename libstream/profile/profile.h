#pragma once

#include <string>
#include <vector>

#include "event/losses.h"
#include "event/origin.h"
#include "profile/stack_table.h"
#include "profile/time_selection.h"

namespace perfpipe::profile {

// This is what a weight counts. Folded text does not say.
enum class Unit : u8 { kUnknown, kSamples, kEvents, kNanoseconds, kBytes };

// `stated` is the unit that the event's attr gives, if it does.
Unit unit_of_periods(std::string_view event, std::string_view stated = {});

// A profile holds the stacks of one event.
struct Profile {
  std::string event;  // empty for folded input, which does not say
  Unit unit = Unit::kUnknown;
  StackTable stacks;
  u64 samples = 0;   // all that were read
  u64 filtered = 0;  // those of them that are not in `stacks`
  bool has_waits = false;
  std::vector<u32> parts;  // the values of Admitted::part that went into it

  // These are parts of the weight of `stacks`.
  Weight cut;      // the stack starts at [truncated]
  Weight gapped;   // it has a [gap]
  Weight unnamed;  // the function that ran has no name

  // The rest describes the whole input, whatever was chosen from it.
  Losses losses;
  u64 samples_of_all_events = 0;
  std::vector<Origin> origins;    // one for each recording
  std::optional<TimeRange> span;  // from the first sample to the last, or to the end of a wait

  // This adds the stacks, and what is known of them.
  void merge(Profile other);
  void add(const Profile& other);
  // This adds a later part of the same input, whose stacks all become the one empty stack.
  void add_sums(const Profile& later);

 private:
  void add_counts(const Profile& other);
};

}  // namespace perfpipe::profile
