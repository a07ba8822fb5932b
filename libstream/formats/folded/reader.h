#pragma once

#include <functional>

#include "event/record.h"
#include "io/input.h"
#include "profile/stack_table.h"

namespace perfpipe::folded {

using LineHandler = std::function<void(const profile::NamedStack&)>;
// difffolded.pl writes two weights on each line: before and after.
using PairHandler =
    std::function<void(const profile::NamedStack& before, const profile::NamedStack& after)>;
using DamageHandler = std::function<void(const Damage&)>;

bool starts_with_folded_line(Bytes start);

// Reads folded stacks. A line that is not one is damage, and reading goes on. So is the comment
// that the writer gives a damaged profile. Throws Error if the input is some other kind of file, or
// has two columns and there is no `on_pair`.
void read_folded(io::Input& input, const LineHandler& on_line, const DamageHandler& on_damage,
                 const PairHandler& on_pair = {});

}  // namespace perfpipe::folded
