#pragma once

#include <functional>
#include <span>

#include "event/record.h"
#include "io/input.h"
#include "profile/weight.h"

namespace perfpipe::folded {

// One line of folded text. Its views last for one call of the handler.
struct FoldedLine {
  std::span<const std::string_view> names;  // root first; never empty
  profile::Weight weight;
};

bool starts_with_folded_line(Bytes start);

// Reads folded stacks. A line that is not one becomes a `damage` record, and reading goes on.
// Throws Error if the input is some other kind of file.
void read_folded(io::Input& input, const std::function<void(const FoldedLine&)>& on_line,
                 const std::function<void(const Damage&)>& on_damage);

}  // namespace perfpipe::folded
