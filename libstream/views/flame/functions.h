#pragma once

#include <vector>

#include "views/flame/labels.h"

namespace perfpipe::flame {

struct FunctionWeights {
  Weights self;
  Weights total;  // recursion counts once
  // In a comparison, these say that the change of `self` is more than chance would explain.
  bool share_differs = false;
  bool weight_differs = false;
};

// The result is by Label::function.
std::vector<FunctionWeights> weigh_functions(const Stacks& stacks, const LabelTable& labels);

// This is false if the profiles do not say how many samples they hold.
bool mark_real_changes(std::span<FunctionWeights> functions, const profile::Profile& before,
                       const profile::Profile& after);

// The result says why little can be learned from comparing these stacks, and is empty if all is
// well.
std::string overlap_warning(const Stacks& stacks, std::span<const FunctionWeights> functions);

}  // namespace perfpipe::flame
