// These are the old names, for callers that have yet to move.
#pragma once

#include "formats/pprof/writer.h"

namespace perfpipe::pprof {
using PprofWriter = Writer;
}  // namespace perfpipe::pprof
