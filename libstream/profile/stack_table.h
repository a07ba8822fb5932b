#pragma once

#include <span>
#include <vector>

#include "profile/interner.h"
#include "profile/weight.h"

namespace perfpipe::profile {

// A stack lists labels from the root to the leaf. Only the view knows what they stand for.
using Stack = std::span<const u32>;

// This is a stack of which only names are known, such as a line of folded text. It owns nothing.
struct NamedStack {
  std::span<const std::string_view> names;  // root first; never empty
  Weight weight;
};

// The table sums the weight and the samples of each distinct stack, in rows that are numbered in
// order of arrival. Folded input has no samples.
class StackTable {
 public:
  // The result is the stack's row.
  u32 add(Stack stack, Weight weight, u64 samples = 0) {
    const u32 row = stacks_.intern(bytes_of(stack.data(), stack.size()));
    if (row == sums_.size()) sums_.emplace_back();
    sums_[row].weight += weight;
    sums_[row].samples += samples;
    return row;
  }

  void add(const StackTable& other) {
    for (u32 row = 0; row < other.size(); ++row) {
      add(other.stack(row), other.weight(row), other.samples(row));
    }
  }

  u32 size() const { return stacks_.size(); }
  Weight weight(u32 row) const { return sums_[row].weight; }
  u64 samples(u32 row) const { return sums_[row].samples; }
  Stack stack(u32 row) const {
    const Bytes bytes = stacks_[row];
    return {reinterpret_cast<const u32*>(bytes.data()), bytes.size() / sizeof(u32)};
  }

  Weight total() const {
    Weight total;
    for (const Sum& sum : sums_) total += sum.weight;
    return total;
  }

 private:
  struct Sum {
    Weight weight;
    u64 samples = 0;
  };

  Interner stacks_;
  std::vector<Sum> sums_;
};

}  // namespace perfpipe::profile
