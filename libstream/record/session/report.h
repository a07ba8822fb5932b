// These say on standard error what a recording will lack, or does.
#pragma once

#include <vector>

#include "base/log.h"
#include "record/stream/relay.h"

namespace perfpipe::recorder {

void report_missed_children(const std::vector<i32>& pids, const Log& log);
void report_unreadable_maps(const std::vector<i32>& pids, const Log& log);
void report_left_behind(const std::vector<i32>& pids, const Log& log);
// This ends with the closing line. If `is_quiet`, that is left out unless something was lost.
void report_tally(const Tally& tally, bool is_quiet, const Log& log);

}  // namespace perfpipe::recorder
