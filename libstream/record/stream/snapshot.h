#pragma once

#include <functional>
#include <vector>

#include "record/events/layout.h"

namespace perfpipe::recorder {

// This makes up, from /proc, the task and map records that these processes would have caused had
// they started at `time`.
void synthesize_processes(const std::vector<i32>& pids, const Sampling& sampling, u64 time,
                          const std::function<void(const RawRecord&)>& take);

}  // namespace perfpipe::recorder
