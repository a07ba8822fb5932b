#include "record/waits/scheduling.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace perfpipe::recorder {

void ask_for_short_turns() {
  constexpr u64 kTurn = 300'000;  // in nanoseconds
  // This is the kernel's sched_attr, whose header clashes with the C library's.
  struct {
    u32 size, policy;
    u64 flags;
    u32 nice, priority;
    u64 runtime, deadline, period;
  } attr{};
  if (syscall(SYS_sched_getattr, 0, &attr, sizeof attr, 0) != 0 || attr.policy != SCHED_OTHER)
    return;
  attr.runtime = kTurn;
  syscall(SYS_sched_setattr, 0, &attr, 0);
}

}  // namespace perfpipe::recorder
