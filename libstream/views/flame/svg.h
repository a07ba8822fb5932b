#pragma once

#include <string>

#include "io/output.h"
#include "views/flame/stacks.h"

namespace perfpipe::flame {

struct Style {
  std::string title;           // empty for one that says which kind of graph it is
  std::string unit = "units";  // folded text does not say whether it counts samples or periods
  bool icicle = false;         // the root is at the top
};

// The picture is complete without its script, which adds zoom and search. This throws Error if
// there is nothing to draw.
void write_svg(const Stacks& stacks, const Style& style, io::Output& output);

}  // namespace perfpipe::flame
