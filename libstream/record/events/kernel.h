// These call perf_event_open, find what the kernel offers this user, and explain its refusals.
#pragma once

#include "base/fd.h"
#include "record/events/event.h"

namespace perfpipe::recorder {

// An event sees the activity of its subject.
struct Subject {
  enum class Kind : u8 { kTask, kCpu, kCgroup };

  Kind kind = Kind::kTask;
  int id = 0;  // a thread, where 0 is the caller; -1; or a descriptor of the cgroup's folder
};

// On failure errno says why.
Fd open_event(perf_event_attr attr, Subject subject = {}, int cpu = -1, int leader = -1);
// The text gives the reason, the setting behind it and the smallest fix.
std::string explain_refusal(int error, const perf_event_attr& attr, Subject subject = {});

// This event counts nothing, so anyone who may use perf events at all may open it.
perf_event_attr dummy_attr();
bool can_sample(Event event, Subject subject = {});
// This tries the events on the calling thread, and asks only for user mode.
bool is_supported(const std::vector<Event>& events);

struct KernelSupport {
  bool kernel_mode = true;  // the user may sample in the kernel
  bool build_ids = true;    // in MMAP2, from Linux 5.12
  bool lost_counts = true;  // PERF_FORMAT_LOST, from Linux 6.0
  bool cgroups = true;      // PERF_SAMPLE_CGROUP, from Linux 5.7
  u16 max_stack = PERF_MAX_STACK_DEPTH;
  u64 max_frequency = 100'000;

  // This throws Error if the user may open no event at all, with advice that suits `wanted`.
  static KernelSupport probe(Subject wanted = {});
};

u64 descriptor_limit();
// This lifts the soft limits on descriptors and locked memory to the hard ones, for this process.
void raise_limits();

}  // namespace perfpipe::recorder
