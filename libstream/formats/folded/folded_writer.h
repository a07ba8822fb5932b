// These are the old names, for callers that have yet to move.
#pragma once

#include "formats/folded/writer.h"

namespace perfpipe::folded {
using FoldedWriter = Writer;
}  // namespace perfpipe::folded
