#pragma once

#include "cli/filter.h"
#include "formats/folded/folded_reader.h"

namespace perfpipe::cli {

// Whether an input is for the folded reader. That includes an empty one among several, which is
// what remains of a part in which no sample was chosen.
bool is_folded(const Filter& filter, io::Input& input, Encoding encoding);

// Bad lines are reported as damage. Input from an earlier stage gets an Error that shows the
// commands that are missing before `tool`.
void read_folded(Filter& filter, io::Input& input, Encoding encoding, const std::string& tool,
                 const std::function<void(const folded::FoldedLine&)>& on_line);

}  // namespace perfpipe::cli
