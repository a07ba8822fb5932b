// These are the old names, for callers that have yet to move.
#pragma once

#include "formats/script/writer.h"

namespace perfpipe::script {
using ScriptWriter = Writer;
using ScriptOptions = Options;
}  // namespace perfpipe::script
