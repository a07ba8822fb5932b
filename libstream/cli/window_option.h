#pragma once

#include "cli/options.h"

namespace perfpipe::cli {

// This adds an option whose value is a length of time, in whole milliseconds.
void add_window_option(Options& options, const std::string& name, u64& milliseconds,
                       const std::string& help);

}  // namespace perfpipe::cli
