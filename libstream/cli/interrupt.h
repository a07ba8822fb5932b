// Ctrl-C reaches every stage of a pipeline at once. A filter that reads a pipe outlives the first,
// so that it can drain what the recorder still writes.
#pragma once

namespace perfpipe::cli {

void survive_one_interrupt();

// Meaningful only after survive_one_interrupt.
bool was_interrupted();

}  // namespace perfpipe::cli
