#pragma once

#include <string>
#include <vector>

#include "record/events/event.h"
#include "record/events/kernel.h"
#include "record/events/sampling.h"
#include "record/events/tracefs.h"

namespace perfpipe::recorder {

// This reads the wall clock and the recording's at one moment.
Origin::ClockPair read_clocks(clockid_t clock);

// The preamble is all that comes before the first process: attrs, features, tracepoint formats and
// the kernel's maps.
std::string make_preamble(const std::vector<Event>& events, const Sampling& sampling,
                          const std::vector<std::string>& command_line,
                          const Origin::ClockPair& clocks, const Tracefs& tracefs,
                          const KernelSupport& support);

// The closing frame tells a reader that the stream is whole, and what time it spans.
std::string make_closing(u64 start, u64 stop);

}  // namespace perfpipe::recorder
