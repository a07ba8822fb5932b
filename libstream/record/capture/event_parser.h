#pragma once

#include <vector>

#include "record/capture/event.h"
#include "record/capture/pmu.h"
#include "record/capture/tracefs.h"

namespace perfpipe::capture {

// The machine's own events.
struct EventSources {
  std::vector<Pmu> pmus;
  Tracefs tracefs;

  static EventSources of_this_machine() { return {Pmu::all_in(kPmuFolder), Tracefs::mounted()}; }
};

// Reads a list in perf's spelling. A pattern gives an event for each tracepoint that matches, and
// on a hybrid CPU a hardware event gives one for each kind of core. Throws UsageError.
std::vector<Event> parse_events(std::string_view list, const EventSources& sources);

}  // namespace perfpipe::capture
