#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <vector>

#include "event/sample.h"

namespace perfpipe::profile {

// A pattern is a POSIX extended regular expression. A bad one throws UsageError.
class Pattern {
 public:
  explicit Pattern(const std::string& expression);

  bool is_found_in(std::string_view text) const;

 private:
  std::shared_ptr<regex_t> compiled_;
};

// The range is in nanoseconds on the recording's clock, and includes both ends.
struct TimeRange {
  u64 first = 0;
  u64 last = ~u64{0};

  // The text is perf's "START,STOP" in seconds; either may be left out. Other text throws.
  static TimeRange parse(std::string_view text);
};

// A sample counts if it passes every list that is not empty, by matching any entry of it.
struct Selection {
  // These bits say which lists of patterns a name matches. A stack has those of all its names.
  enum Match : u8 { kFocus = 1, kIgnore = 2 };

  std::vector<i32> pids;
  std::vector<i32> tids;
  std::vector<std::string> comms;
  std::vector<TimeRange> times;
  std::vector<Pattern> focus;
  std::vector<Pattern> ignore;

  // The list has commas between names, or is one name that has commas in it.
  void add_comms(const std::string& list);
  // The list has spaces between ranges.
  void add_times(const std::string& list);

  // This judges by thread and time, and throws UsageError if it needs a time that is missing.
  bool admits(const Sample& sample) const;
  bool admits_comm(std::string_view comm) const;

  u8 matches_of(std::string_view name) const;
  bool admits_stack(u8 matches) const { return matches == (focus.empty() ? 0 : kFocus); }
};

}  // namespace perfpipe::profile
