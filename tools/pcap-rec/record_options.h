#pragma once

#include "cli/options.h"
#include "record/session/settings.h"

namespace perfpipe::cli {

// This adds pcap-rec's options, spelled as perf record's are.
void add_record_options(Options& options, recorder::Settings& settings);

// This throws UsageError for options that contradict each other or leave nothing to record.
void check_record_options(const recorder::Settings& settings);

}  // namespace perfpipe::cli
