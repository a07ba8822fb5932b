#pragma once

#include <algorithm>
#include <vector>

#include "base/types.h"

namespace perfpipe::capture {

// The addresses at which a process has had executable memory since its last exec.
class CodeMap {
 public:
  void add(Address start, Address end) {
    const auto first = std::ranges::lower_bound(ranges_, start, {}, &Range::end);
    const auto past = std::ranges::upper_bound(ranges_, end, {}, &Range::start);
    if (first != past) {
      start = std::min(start, first->start);
      end = std::max(end, std::prev(past)->end);
    }
    ranges_.insert(ranges_.erase(first, past), {start, end});
  }

  // The end of a range counts: a call can be its last instruction.
  bool contains(Address address) const {
    if (ranges_.empty() || address < ranges_.front().start || address > ranges_.back().end) {
      return false;
    }
    return std::ranges::lower_bound(ranges_, address, {}, &Range::end)->start <= address;
  }

 private:
  struct Range {
    Address start;
    Address end;
  };

  std::vector<Range> ranges_;  // sorted, and apart from each other
};

}  // namespace perfpipe::capture
