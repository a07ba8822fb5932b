#pragma once

#include "cli/options.h"
#include "code/objects/finder.h"

namespace perfpipe::cli {

// Adds the options of every tool that looks for binaries and debug files.
inline void add_search_options(Options& options, objects::SearchPaths& paths) {
  options.option("--symfs", "DIR", paths.symfs, "Look for the recording's files under DIR");
  options.option("--debug-dir", "DIR", paths.debug_dirs,
                 "Also look in DIR for debug files and collected objects");
}

}  // namespace perfpipe::cli
