#pragma once

#include <string>

#include "views/flame/graph.h"

namespace perfpipe::flame {

// The picture is what shows without scripts: the heading, the time axis, the boxes and the hottest
// functions, from top to bottom.
struct Picture {
  explicit Picture(const Graph& graph);

  std::string svg;
  int height = 0;
};

}  // namespace perfpipe::flame
