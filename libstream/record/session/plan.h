// These fit what was asked for to what the machine and the user's rights allow.
#pragma once

#include <vector>

#include "base/log.h"
#include "record/events/event_parser.h"
#include "record/events/kernel.h"
#include "record/session/settings.h"

namespace perfpipe::recorder {

// The default event is cycles if the machine can sample them, and otherwise, or with --off-cpu,
// cpu-clock.
std::vector<Event> choose_events(const Settings& settings, const EventSources& sources);

// This is the kind of subject that the events will have, for trying them out.
Subject trial_subject(const Scope& scope);

// Events take a descriptor for each thread and CPU. Where those run short, CPUs that are offline go
// without, and then the first event does the tracker's work.
struct DescriptorPlan {
  CpuList cpus;
  bool event_tracks = false;
};
DescriptorPlan plan_descriptors(const Settings& settings, size_t event_count, size_t thread_count);

// The size is that of one CPU's sample ring.
u64 wanted_ring_size(const Settings& settings, size_t cpu_count);

// This is the highest frequency, up to the default, at which a ring of this size outlasts the usual
// waits of the recorder for a CPU.
u64 frequency_for_ring(u64 ring_size, const Sampling& sampling);
// The same, at which one thread can drain the rings of so many busy CPUs.
u64 frequency_for_cpus(size_t cpu_count, const Sampling& sampling);

// This gives the events their final attrs and ids, and says where those fall short of the defaults.
void complete_events(std::vector<Event>& events, const Settings& settings,
                     const KernelSupport& support, const RingSet& rings, const Log& log);

}  // namespace perfpipe::recorder
