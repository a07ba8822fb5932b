#pragma once

#include <vector>

#include "record/events/event.h"
#include "record/events/pmu.h"
#include "record/events/tracefs.h"

namespace perfpipe::recorder {

struct EventSources {
  std::vector<Pmu> pmus;
  Tracefs tracefs;

  static EventSources of_this_machine() { return {Pmu::all_in(kPmuFolder), Tracefs::mounted()}; }
};

// This reads a list in perf's spelling. A pattern gives an event for each tracepoint that matches,
// and on a hybrid CPU a hardware event gives one for each kind of core. It throws UsageError.
std::vector<Event> parse_events(std::string_view list, const EventSources& sources);

}  // namespace perfpipe::recorder
