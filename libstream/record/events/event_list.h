#pragma once

#include "base/log.h"
#include "io/output.h"
#include "record/events/event_parser.h"

namespace perfpipe::recorder {

// This writes a line, with its name and kind, for each event that this machine has.
void list_events(const EventSources& sources, io::Output& output, const Log& log);

}  // namespace perfpipe::recorder
