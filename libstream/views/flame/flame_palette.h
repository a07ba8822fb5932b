#pragma once

#include <string>
#include <vector>

#include "views/flame/flame_stacks.h"

namespace perfpipe::flame {

// The colours of a flame graph, numbered so that the script can be handed them.
class FlamePalette {
 public:
  struct Swatch {
    std::string_view caption;
    size_t colour;
  };

  // For a comparison, colours say how a frame changed; otherwise, what kind of code it is.
  explicit FlamePalette(const FlameStacks& stacks);

  // Such as "#f4a261".
  const std::vector<std::string>& colours() const { return colours_; }
  const std::vector<Swatch>& legend() const { return legend_; }

  // For a graph of kinds. It depends on the label alone, so it is the same in every graph.
  static size_t of_label(profile::MarkedName label);
  static size_t of_root();

  // For a comparison. Shares are percentages of each side's total.
  static size_t of_change(double share_before, double share_after);

 private:
  std::vector<std::string> colours_;
  std::vector<Swatch> legend_;
};

}  // namespace perfpipe::flame
