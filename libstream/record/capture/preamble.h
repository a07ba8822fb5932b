#pragma once

#include <string>
#include <vector>

#include "record/capture/event.h"
#include "record/capture/kernel.h"
#include "record/capture/settings.h"
#include "record/capture/tracefs.h"

namespace perfpipe::capture {

// Reads the wall clock and the recording's at one moment.
Origin::ClockPair read_clocks(clockid_t clock);

// The words with the values cut from what `env` would put in a command's environment.
std::vector<std::string> without_environment(std::vector<std::string> words);

// All of a stream that comes before the first process: attrs, features, tracepoint formats and the
// kernel's maps.
std::string make_preamble(const std::vector<Event>& events, const Settings& settings,
                          const Origin::ClockPair& clocks, const Tracefs& tracefs,
                          const KernelSupport& support);

}  // namespace perfpipe::capture
