#pragma once

#include <optional>

#include "event/sink.h"
#include "io/input.h"

namespace perfpipe::script {

// Judges by the whole lines at the start of a text. There is no answer if they leave it open.
std::optional<bool> is_script_text(Bytes start);

// Reads the text of `perf script` as one recording of named samples. A line that has no place in it
// becomes a `damage` record, and reading goes on.
void read(io::Input& input, Sink& sink);

}  // namespace perfpipe::script
