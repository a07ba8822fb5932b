#pragma once

#include "stacks/unwind/aarch64/paths_from_entry.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

// Adds to a rule that has a row what only the instructions show: whether the frame pointer has been
// set, and whether the link register is live. It also replaces the row where that lags behind them,
// as those of Clang before version 15 do in every prologue and epilogue.
void review_rule(Rule& rule, const aarch64::PathsFromEntry::Finding& found, CodeAddress at);

}  // namespace perfpipe::unwind
