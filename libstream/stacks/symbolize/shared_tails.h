#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"

namespace perfpipe::symbolize {

// Stacks differ most in their innermost frame. This keeps one copy of each distinct rest.
template <class T>
class SharedTails {
 public:
  // Call it once for each stack.
  void add(std::span<const T> tail) {
    const auto [entry, is_new] =
        numbers_.try_emplace(Fingerprint::of(bytes_of(tail.data(), tail.size())), tails_.size());
    if (is_new) {
      tails_.push_back(arena_.copy(tail));
      size_in_bytes_ += kOverhead + tail.size_bytes();
    }
    by_stack_.push_back(entry->second);
  }

  // Stacks are numbered from 0, as they were added.
  std::span<const T> of(u32 stack) const { return tails_[by_stack_[stack]]; }
  size_t size_in_bytes() const { return size_in_bytes_; }

  // In order of arrival, but with those that share a tail side by side. Each later stage then finds
  // most of a stack in its cache.
  std::vector<u32> stacks_by_tail() const {
    std::vector<u32> next_place(tails_.size());
    for (const u32 tail : by_stack_) ++next_place[tail];
    std::exclusive_scan(next_place.begin(), next_place.end(), next_place.begin(), 0U);
    std::vector<u32> stacks(by_stack_.size());
    for (u32 stack = 0; stack < stacks.size(); ++stack)
      stacks[next_place[by_stack_[stack]]++] = stack;
    return stacks;
  }

 private:
  static constexpr size_t kOverhead = 64;

  HashMap<Fingerprint, u32, Fingerprint::Hash> numbers_;
  std::vector<std::span<const T>> tails_;
  std::vector<u32> by_stack_;
  Arena arena_;
  size_t size_in_bytes_ = 0;
};

}  // namespace perfpipe::symbolize
