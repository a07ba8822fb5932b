#pragma once

#include "event/sink.h"
#include "io/input.h"

namespace perfpipe::perfdata {

// Whether these first bytes of an input (8 or more, or all of it) are perf's magic.
bool has_magic(Bytes start);

// Reads one recording in file, pipe or directory mode. The sink gets a `header`, the features and
// attrs, then records and samples in time order. Damage becomes a `damage` record after all that
// could be read.
void read(io::Input& input, Sink& sink, const Interest& interest = {});

}  // namespace perfpipe::perfdata
