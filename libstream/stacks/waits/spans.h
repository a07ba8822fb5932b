#pragma once

#include <algorithm>
#include <vector>

#include "base/types.h"

namespace perfpipe::waits {

inline constexpr u64 kMicrosecond = 1000;
inline constexpr u64 kMillisecond = 1000 * kMicrosecond;
inline constexpr u64 kSecond = 1000 * kMillisecond;

// A stretch of a thread's time, in nanoseconds.
struct Span {
  u64 time = 0;
  u64 length = 0;
  u64 count = 1;  // of the stretches that it sums up

  u64 end() const { return time + length; }
};

// Time that has yet to be charged to a stack. Brief spans that lie close together become one, so
// that neither memory nor output grows with the rate of switches.
class Spans {
 public:
  void add(Span span) {
    if (span.length == 0) return;
    total_ += span.length;
    const bool is_brief = span.length < kBrief;
    if (is_brief && ends_with_sum_ && !spans_.empty() && span.time - spans_.back().time < kClose) {
      spans_.back().length += span.length;
      spans_.back().count += span.count;
    } else {
      spans_.push_back(span);
    }
    ends_with_sum_ = is_brief;
  }

  // This removes the latest `length` nanoseconds, or as many as there are.
  void shorten(u64 length) {
    while (length > 0 && !spans_.empty()) {
      const u64 part = std::min(length, spans_.back().length);
      length -= part;
      total_ -= part;
      if ((spans_.back().length -= part) == 0) spans_.pop_back();
    }
  }

  // This removes the spans that start before `time`, and visits each.
  template <class Visit>
  void take_before(u64 time, Visit visit) {
    auto span = spans_.begin();
    for (; span != spans_.end() && span->time < time; ++span) {
      total_ -= span->length;
      visit(*span);
    }
    spans_.erase(spans_.begin(), span);
  }

  u64 total() const { return total_; }
  bool has_any_before(u64 time) const { return !spans_.empty() && spans_.front().time < time; }

 private:
  static constexpr u64 kBrief = kMillisecond / 4;
  static constexpr u64 kClose = 10 * kMillisecond;

  std::vector<Span> spans_;
  u64 total_ = 0;
  bool ends_with_sum_ = false;
};

inline constexpr u64 kEndOfTime = ~u64{0};

}  // namespace perfpipe::waits
