#pragma once

#include <span>
#include <vector>

#include "profile/interner.h"
#include "profile/weight.h"

namespace perfpipe::profile {

// Labels from the root to the leaf. What a label stands for is up to whoever hands them out.
using Stack = std::span<const u32>;

// Distinct stacks and the weight of each, in rows that are numbered in order of arrival.
class StackTable {
 public:
  // Returns the stack's row.
  u32 add(Stack stack, Weight weight) {
    const u32 row = stacks_.intern(bytes_of(stack.data(), stack.size()));
    if (row == weights_.size()) weights_.emplace_back();
    weights_[row] += weight;
    return row;
  }

  void absorb(StackTable other) {
    if (other.size() > size()) std::swap(*this, other);
    for (u32 row = 0; row < other.size(); ++row) add(other.stack(row), other.weight(row));
  }

  u32 size() const { return stacks_.size(); }
  Weight weight(u32 row) const { return weights_[row]; }
  Stack stack(u32 row) const {
    const Bytes bytes = stacks_[row];
    return {reinterpret_cast<const u32*>(bytes.data()), bytes.size() / sizeof(u32)};
  }

  Weight total() const {
    Weight sum;
    for (const Weight weight : weights_) sum += weight;
    return sum;
  }

 private:
  Interner stacks_;
  std::vector<Weight> weights_;
};

}  // namespace perfpipe::profile
