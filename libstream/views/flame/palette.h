#pragma once

#include <string>
#include <vector>

#include "views/flame/stacks.h"

namespace perfpipe::flame {

// The palette numbers a graph's colours, so that the script can be handed them.
class Palette {
 public:
  struct Swatch {
    std::string_view caption;
    size_t colour;
  };

  // For a comparison, colours say how a frame changed; otherwise, what kind of code it is.
  explicit Palette(const Stacks& stacks);

  // A colour looks like "#f4a261".
  const std::vector<std::string>& colours() const { return colours_; }
  const std::vector<Swatch>& legend() const { return legend_; }

  // The colour depends on the label alone, so that a function looks the same in every graph.
  static size_t of_label(profile::MarkedName label);
  static size_t of_root();

  // The shares are percentages of each side's total.
  static size_t of_change(double share_before, double share_after);

 private:
  std::vector<std::string> colours_;
  std::vector<Swatch> legend_;
};

}  // namespace perfpipe::flame
