// This is how the rest of the library reads perf's format. container/ implements it.
#pragma once

#include "event/sink.h"
#include "io/input.h"

namespace perfpipe::perfdata {

inline constexpr size_t kMagicSize = 8;
bool has_magic(Bytes start);

// Reads one recording in file, pipe or directory mode. The sink gets a `header`, the features and
// attrs, then records and samples in time order. Damage becomes a `damage` record after all that
// could be read.
void read(io::Input& input, Sink& sink, const Interest& interest = {});

}  // namespace perfpipe::perfdata
