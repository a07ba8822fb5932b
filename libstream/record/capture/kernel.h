// perf_event_open: what this kernel offers this user, and why it says no.
#pragma once

#include <linux/perf_event.h>

#include <string>

#include "base/fd.h"

namespace perfpipe::capture {

// Whose activity an event sees.
struct Subject {
  enum class Kind : u8 { kTask, kCpu, kCgroup };

  Kind kind = Kind::kTask;
  int id = 0;  // a thread, where 0 is the caller; -1; or a descriptor of the cgroup's folder
};

// On failure errno says why.
Fd open_event(perf_event_attr attr, Subject subject = {}, int cpu = -1, int leader = -1);
// The reason for that failure, with the setting behind it and the smallest fix.
std::string explain_refusal(int error, const perf_event_attr& attr, Subject subject = {});

// An event that counts nothing, which anyone who may use perf events at all may open.
perf_event_attr dummy_attr();
// Whether the caller could sample itself with this event on `cpu`.
bool can_sample(perf_event_attr attr, int cpu = -1);

struct KernelSupport {
  bool kernel_mode = true;  // the user may sample in the kernel
  bool build_ids = true;    // in MMAP2, from Linux 5.12
  bool lost_counts = true;  // PERF_FORMAT_LOST, from Linux 6.0
  u16 max_stack = PERF_MAX_STACK_DEPTH;
  u64 max_frequency = 100'000;

  // Throws Error if the user may open no event at all.
  static KernelSupport probe();
};

// Lifts the soft limits on descriptors and locked memory to the hard ones, for this process.
void raise_limits();

}  // namespace perfpipe::capture
