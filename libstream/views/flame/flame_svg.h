#pragma once

#include <string>

#include "io/output.h"
#include "views/flame/flame_stacks.h"

namespace perfpipe::flame {

struct FlameStyle {
  std::string title;           // empty for one that says which kind of graph it is
  std::string unit = "units";  // folded text does not say whether it counts samples or periods
  bool icicle = false;         // the root is at the top
};

// Writes a picture that is complete without its script, which adds zoom and search.
// Throws Error if there is nothing to draw.
void write_flame_svg(const FlameStacks& stacks, const FlameStyle& style, io::Output& output);

}  // namespace perfpipe::flame
