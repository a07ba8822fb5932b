// The reader and the writer agree on these parts of a line.
#pragma once

#include <optional>
#include <string>

#include "profile/weight.h"

namespace perfpipe::folded {

std::string_view without_final_blanks(std::string_view text);

// The weight is the last word, so names may hold blanks and end in digits.
struct SplitLine {
  std::string_view stack;
  std::string_view gap;        // the blanks before the last word
  std::string_view last_word;  // empty if there is only one
  std::optional<profile::Weight> weight;

  explicit SplitLine(std::string_view line);
};

// If every stack ends in a number, as "app;Worker 1" does, the text would pass for two columns. The
// writer then puts this before each weight, which flamegraph.pl also takes for a single column.
inline constexpr std::string_view kWideGap = "  ";

// The comment ends in a word, or other tools would take it for a stack.
std::string damage_comment(u64 places);
// The result is the number of places, if the line is such a comment.
std::optional<u64> damaged_places_in(std::string_view line);

}  // namespace perfpipe::folded
