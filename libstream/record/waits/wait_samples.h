// The events that --off-cpu and --switch-events add, and the samples that the recorder makes up.
#pragma once

#include <vector>

#include "record/events/event.h"
#include "record/events/kernel.h"
#include "record/events/layout.h"
#include "record/waits/blocked_thread.h"
#include "record/waits/kernel_stacks.h"

namespace perfpipe::recorder {

// The records come with the first event, unless they are needed on CPUs where that is not opened.
void add_switch_records(std::vector<Event>& events, bool on_all_cpus);

// These events come with their final attrs. The kernel takes samples only of the last.
Event wait_stack_event(Sampling sampling, const KernelSupport& support);
Event run_delay_event(Sampling sampling, const KernelSupport& support);
Event switch_stack_event(Sampling sampling, const KernelSupport& support, u64 frequency);

struct SampleHead {
  ThreadId thread;
  u64 time = 0;
  u32 cpu = 0;
  u64 period = 0;
  u64 cgroup = 0;
};

struct WaitStack {
  BlockedRegisters registers;
  bool is_32_bit = false;
  std::vector<Address> kernel = {};  // innermost first
  std::string copy = {};
};

// The id of the event is left for the relay to fill in.
std::string make_sample(const perf_event_attr& attr, const SampleHead& head,
                        const WaitStack& stack = {});

// A sample taken at a switch then has the same frames as the same wait in /proc.
std::string without_scheduler_frames(const RawRecord& sample, u64 sample_type,
                                     const KernelStacks& kernel);

}  // namespace perfpipe::recorder
