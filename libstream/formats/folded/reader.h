#pragma once

#include <functional>

#include "event/record.h"
#include "io/input.h"
#include "profile/stack_table.h"

namespace perfpipe::folded {

bool starts_with_folded_line(Bytes start);

// Reads folded stacks. A line that is not one becomes a `damage` record, and reading goes on.
// Throws Error if the input is some other kind of file.
void read_folded(io::Input& input, const std::function<void(const profile::NamedStack&)>& on_line,
                 const std::function<void(const Damage&)>& on_damage);

}  // namespace perfpipe::folded
