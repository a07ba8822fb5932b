#pragma once

#include <functional>
#include <vector>

#include "record/capture/ring_record.h"
#include "record/capture/settings.h"

namespace perfpipe::capture {

// Makes up, from /proc, the task and map records that these processes would have caused had they
// started at `time`.
void synthesize_processes(const std::vector<i32>& pids, const Sampling& sampling, u64 time,
                          const std::function<void(const RingRecord&)>& take);

}  // namespace perfpipe::capture
