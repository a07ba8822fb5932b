// These are the old names, for callers that have yet to move.
#pragma once

#include "views/flame/svg.h"

namespace perfpipe::flame {
using FlameStyle = Style;
struct FlameStacks : Stacks {
  using Stacks::Stacks;
  template <class Line>
  void add(const Line& line, Side side) {
    Stacks::add({line.names, line.weight}, side);
  }
};
inline constexpr auto write_flame_svg = write_svg;
}  // namespace perfpipe::flame
