#pragma once

#include "base/log.h"
#include "record/session/settings.h"

namespace perfpipe::recorder {

// This makes one recording and returns the exit status, which is the command's if there is one. It
// takes over the process's signals and children, so call it once, before making any thread.
int record(Settings settings, const Log& log);

}  // namespace perfpipe::recorder
