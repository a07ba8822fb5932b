#pragma once

#include <algorithm>
#include <vector>

#include "base/types.h"

namespace perfpipe {

// Address ranges that may nest, as symbols and DWARF scopes do.
template <class T>
class RangeIndex {
 public:
  struct Range {
    u64 start;
    u64 end;
    T value;
  };

  RangeIndex() = default;

  // Of two equal ranges, the later one lies inside the earlier.
  explicit RangeIndex(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
    const auto outer_first = [](const Range& a, const Range& b) {
      return a.start != b.start ? a.start < b.start : a.end > b.end;
    };
    if (!std::is_sorted(ranges_.begin(), ranges_.end(), outer_first)) {
      std::stable_sort(ranges_.begin(), ranges_.end(), outer_first);
    }
    enclosing_.reserve(ranges_.size());
    for (const Range& range : ranges_) {
      enclosing_.push_back(holder(static_cast<u32>(enclosing_.size()) - 1, range.start));
    }
  }

  // The innermost range that holds `address`, or null.
  const Range* find(u64 address) const {
    const u32 index = holder(static_cast<u32>(first_after(address) - ranges_.begin()) - 1, address);
    return index == kNone ? nullptr : &ranges_[index];
  }

  // The first range that starts above `address`, or null.
  const Range* next(u64 address) const {
    const auto found = first_after(address);
    return found == ranges_.end() ? nullptr : &*found;
  }

  const std::vector<Range>& all() const { return ranges_; }

 private:
  static constexpr u32 kNone = ~u32{0};  // also the index before 0

  auto first_after(u64 address) const {
    return std::partition_point(ranges_.begin(), ranges_.end(),
                                [address](const Range& range) { return range.start <= address; });
  }

  // Goes outwards from a range that starts at or before `address`.
  u32 holder(u32 index, u64 address) const {
    while (index != kNone && ranges_[index].end <= address) index = enclosing_[index];
    return index;
  }

  std::vector<Range> ranges_;
  std::vector<u32> enclosing_;  // for each range, the latest earlier one that holds its start
};

}  // namespace perfpipe
