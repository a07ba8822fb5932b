#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "profile/interner.h"

namespace perfpipe::symbolize {

// Stacks differ most in their innermost frame. This keeps one copy of each distinct rest.
class SharedTails {
 public:
  // Call it once for each stack. The result is the number of the tail.
  u32 add(std::span<const u64> tail) {
    const u32 known = tails_.size();
    const u32 number = tails_.intern(bytes_of(tail.data(), tail.size()));
    if (number == known) size_in_bytes_ += kOverhead + tail.size_bytes();
    return by_stack_.emplace_back(number);
  }

  std::span<const u64> operator[](u32 number) const {
    const Bytes tail = tails_[number];
    return {reinterpret_cast<const u64*>(tail.data()), tail.size() / sizeof(u64)};
  }
  size_t size_in_bytes() const { return size_in_bytes_; }

  // This gives each stack a place, so that those with one tail lie side by side, and near all
  // others with the same first caller. Each later stage then finds most of a stack in its cache.
  std::vector<u32> places_of_stacks() const {
    std::vector<std::pair<u64, u32>> by_caller;
    for (u32 number = 0; number < tails_.size(); ++number) {
      const std::span<const u64> tail = (*this)[number];
      by_caller.emplace_back(tail.empty() ? 0 : tail[0], number);
    }
    std::ranges::sort(by_caller);

    std::vector<u32> next_place(tails_.size());
    for (const u32 tail : by_stack_) ++next_place[tail];
    u32 place = 0;
    for (const auto& [caller, tail] : by_caller) place += std::exchange(next_place[tail], place);
    std::vector<u32> places = by_stack_;
    for (u32& tail : places) tail = next_place[tail]++;
    return places;
  }

 private:
  static constexpr size_t kOverhead = 64;

  profile::Interner tails_;
  std::vector<u32> by_stack_;
  size_t size_in_bytes_ = 0;
};

}  // namespace perfpipe::symbolize
