#pragma once

#include <string>
#include <vector>

#include "views/flame/labels.h"

namespace perfpipe::flame {

// The palette numbers a graph's colours, so that page/palette.js can be handed them.
class Palette {
 public:
  // Colours say what kind of code a frame is, what its threads were mostly doing, or how it
  // changed.
  enum class Meaning : u8 { kKind, kState, kChange };

  struct Swatch {
    std::string_view caption;
    size_t colour;
  };

  static constexpr size_t kShades = 32;

  Palette(const Stacks& stacks, const LabelTable& labels);

  Meaning meaning() const { return meaning_; }
  // A colour looks like "#f4a261".
  const std::vector<std::string>& colours() const { return colours_; }
  const std::vector<Swatch>& legend() const { return legend_; }

  // The shade depends on the name alone, so that a function looks the same in every graph.
  size_t of_label(const Label& label) const;
  size_t of_root() const;
  // The result is that shade in the colour of the heaviest state.
  static size_t in_main_state(size_t shade, const ByState& parts);
  static size_t of_change(double points, bool has_vanished);

  // These are stronger colours: for the bar along a box's foot, and for the time axis.
  static std::string_view ink_of(size_t state);
  static std::string_view area_of(size_t state);

 private:
  Meaning meaning_;
  std::vector<std::string> colours_;
  std::vector<Swatch> legend_;
};

}  // namespace perfpipe::flame
