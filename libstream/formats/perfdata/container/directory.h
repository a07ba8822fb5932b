#pragma once

#include "event/sink.h"
#include "io/input.h"

namespace perfpipe::perfdata {

// Reads what `perf record --threads` makes: the file "data", and a file of bare records per ring.
void read_directory(const io::Input& input, Sink& sink, const Interest& interest);

}  // namespace perfpipe::perfdata
