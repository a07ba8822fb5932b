#pragma once

#include <string>

#include "event/sink.h"
#include "stacks/waits/spans.h"
#include "stacks/waits/stack.h"

namespace perfpipe::waits {

// This turns one thread's time into samples.
struct Ledger {
  Sink& next;
  std::string_view clock_event;  // that of time on a CPU
  SiteEntry unknown;             // stands for a stack, or the inner part of one, that nobody saw
  i32 pid = -1;
  i32 tid = -1;
  std::string comm;
  struct {
    std::optional<u64> id;
    std::string path;
    std::string unit;
    std::string container;
  } cgroup;

  // A thread stays in the cgroup of its latest sample.
  void note_cgroup(const Sample& sample);

  // With no state, the thread was running.
  void charge(Span span, std::optional<WaitState> state, const Stack& stack) const;
};

}  // namespace perfpipe::waits
