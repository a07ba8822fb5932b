#pragma once

#include "views/tables/interval_sums.h"
#include "views/tables/printer.h"

namespace perfpipe::tables {

// This view has a line for each interval: its weight, a bar, and what led it. Limits keep the
// heaviest intervals, still in order of time.
void print_intervals(const profile::Profile& profile, const RowLabels& labels,
                     const IntervalSums& sums, bool whole_recording, Limits limits,
                     Printer& printer);

}  // namespace perfpipe::tables
