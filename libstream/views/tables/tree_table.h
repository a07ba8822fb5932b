#pragma once

#include "profile/pattern.h"
#include "views/tables/call_tree.h"
#include "views/tables/printer.h"

namespace perfpipe::tables {

struct TreeRequest {
  CallTree::Direction direction = CallTree::Direction::kToCallees;
  std::optional<profile::Pattern> roots;  // without it, the tree starts where the stacks do
};

// This view indents each function under its caller, or under the function that it calls. The labels
// must have the function as a key.
void print_tree(const profile::Profile& profile, const RowLabels& labels,
                const TreeRequest& request, Limits limits, Printer& printer, const Log& log);

}  // namespace perfpipe::tables
