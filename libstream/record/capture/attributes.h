// From the user's settings to perf_event_attr. Nothing here makes a system call.
#pragma once

#include "record/capture/event.h"
#include "record/capture/kernel.h"
#include "record/capture/settings.h"

namespace perfpipe::capture {

// The fields that all events select, and so the trailer of every record.
u64 common_sample_type(const Sampling& sampling);

// Whether the event is sampled at a frequency that the user did not choose.
bool takes_default_frequency(const Event& event, const Sampling& sampling);

// Completes the attr of a parsed event.
void configure(Event& event, const Sampling& sampling, const KernelSupport& support,
               u64 default_frequency = Sampling::kDefaultFrequency);

// Events that give no samples: one for tasks and their code, and perhaps one for maps of data.
std::vector<perf_event_attr> tracker_attrs(const Sampling& sampling, const KernelSupport& support);
// Sets the flags of all those.
void add_tracking(perf_event_attr& attr, const Sampling& sampling, const KernelSupport& support);

// About how much of a ring a sample takes.
u64 ring_bytes_per_sample(const Sampling& sampling);

}  // namespace perfpipe::capture
