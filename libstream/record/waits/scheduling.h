// These get the recorder a CPU when and where it has to look.
#pragma once

#include <sched.h>

#include "base/types.h"

namespace perfpipe::recorder {

// On a busy machine, a thread that wakes gets a CPU mostly when the others have all blocked, which
// is no fair moment to look at them. From Linux 6.12, any thread may take shorter turns and get
// them sooner.
void ask_for_short_turns();

// While a visit lasts, the calling thread has this CPU, if it may run there at all.
class CpuVisit {
 public:
  explicit CpuVisit(u32 cpu) {
    cpu_set_t only{};
    CPU_SET(cpu, &only);
    has_moved_ = sched_getaffinity(0, sizeof home_, &home_) == 0 && CPU_ISSET(cpu, &home_) &&
                 sched_setaffinity(0, sizeof only, &only) == 0;
  }
  CpuVisit(const CpuVisit&) = delete;
  ~CpuVisit() {
    if (has_moved_) sched_setaffinity(0, sizeof home_, &home_);
  }

 private:
  cpu_set_t home_{};
  bool has_moved_ = false;
};

}  // namespace perfpipe::recorder
