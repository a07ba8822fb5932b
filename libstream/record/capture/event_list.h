#pragma once

#include "base/log.h"
#include "io/output.h"
#include "record/capture/event_parser.h"

namespace perfpipe::capture {

// Writes a line, with its name and kind, for each event that this machine has.
void list_events(const EventSources& sources, io::Output& output, const Log& log);

}  // namespace perfpipe::capture
