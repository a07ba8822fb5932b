// These turn the user's settings into perf_event_attr, and make no system call.
#pragma once

#include "record/events/event.h"
#include "record/events/kernel.h"
#include "record/events/layout.h"

namespace perfpipe::recorder {

inline constexpr u64 kCounterTimes =
    PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

bool takes_default_frequency(const Event& event, const Sampling& sampling);

// This completes the attr of a parsed event.
void configure(Event& event, const Sampling& sampling, const KernelSupport& support,
               u64 default_frequency = Sampling::kDefaultFrequency);

// Trackers give no samples. One reports tasks and their code, and another perhaps maps of data.
std::vector<perf_event_attr> tracker_attrs(const Sampling& sampling, const KernelSupport& support);
// This gives one attr the flags of all trackers.
void add_tracking(perf_event_attr& attr, const Sampling& sampling, const KernelSupport& support);

// This is an estimate.
u64 ring_bytes_per_sample(const Sampling& sampling);

}  // namespace perfpipe::recorder
