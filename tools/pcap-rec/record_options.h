#pragma once

#include "cli/options.h"
#include "record/capture/settings.h"

namespace perfpipe::cli {

// Adds pcap-rec's options, spelled as perf record's are.
void add_record_options(Options& options, capture::Settings& settings);

// Throws UsageError for options that contradict each other or leave nothing to record.
void check_record_options(const capture::Settings& settings);

}  // namespace perfpipe::cli
