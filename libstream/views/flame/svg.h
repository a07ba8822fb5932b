#pragma once

#include "io/output.h"
#include "views/flame/graph.h"

namespace perfpipe::flame {

// The file holds a picture, the whole profile, and a script that makes a page of them.
void write_svg(const Graph& graph, io::Output& output);

}  // namespace perfpipe::flame
