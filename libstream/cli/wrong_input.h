// These refuse an input with an Error that shows the command which would have worked.
#pragma once

#include "formats/readers/readers.h"

namespace perfpipe::cli {

// The input is of no use to `tool`, which reads events.
[[noreturn]] void throw_wrong_format(const io::Input& input, const readers::Format& format,
                                     const std::string& tool);
[[noreturn]] void throw_needs_psym(const io::Input& input, const std::string& tool);

}  // namespace perfpipe::cli
