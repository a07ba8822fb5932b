#pragma once

#include "cli/filter.h"
#include "fold/folded_reader.h"

namespace perfpipe::cli {

// Whether an input is for the folded reader. That includes an empty one among several, which is
// what remains of a part in which no sample was chosen.
inline bool is_folded(const Filter& filter, io::Input& input, Encoding encoding) {
  if (encoding == Encoding::kEmpty) return filter.paths().size() > 1;
  // Names may hold NULs, which make text look like any other file.
  return encoding == Encoding::kText ||
         (encoding == Encoding::kOther && fold::starts_with_folded_line(input.peek(0)));
}

inline void read_folded(Filter& filter, io::Input& input,
                        const std::function<void(const fold::FoldedLine&)>& on_line) {
  fold::read_folded(input, on_line, [&](const Record& damage) { filter.note_damage(damage); });
}

}  // namespace perfpipe::cli
