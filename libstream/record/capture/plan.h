// Fitting what was asked for to what the machine and the user's rights allow.
#pragma once

#include <vector>

#include "base/log.h"
#include "record/capture/event_parser.h"
#include "record/capture/kernel.h"
#include "record/capture/settings.h"

namespace perfpipe::capture {

// Whether the machine can sample all of these, in user mode at least.
bool is_supported(const std::vector<Event>& events);

// The events that were asked for; else cycles, if the machine can sample them, or cpu-clock.
std::vector<Event> choose_events(const Settings& settings, const EventSources& sources);

// The size to ask for, for each CPU.
u64 wanted_ring_size(const Settings& settings, size_t cpu_count);

// The highest frequency, up to the default, at which a ring of this size outlasts the usual waits
// of the recorder for a CPU.
u64 frequency_for_ring(u64 ring_size, const Sampling& sampling);

// Gives the events their final attrs and ids, and says where those fall short of the defaults.
void complete_events(std::vector<Event>& events, const Settings& settings,
                     const KernelSupport& support, u64 ring_size, const Log& log);

}  // namespace perfpipe::capture
