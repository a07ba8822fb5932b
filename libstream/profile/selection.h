#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <vector>

#include "event/sample.h"

namespace perfpipe::profile {

// A POSIX extended regular expression.
class Pattern {
 public:
  // Throws UsageError.
  explicit Pattern(const std::string& expression);

  bool is_found_in(std::string_view text) const;

 private:
  std::shared_ptr<regex_t> compiled_;
};

// Nanoseconds on the recording's clock. Both ends belong to it.
struct TimeRange {
  u64 first = 0;
  u64 last = ~u64{0};

  // "START,STOP" in seconds, as perf takes it; either may be left out. Throws UsageError.
  static TimeRange parse(std::string_view text);
};

// Which samples count. Each must pass every list that is not empty, by matching any entry of it.
struct Selection {
  // What a name says about the stacks that hold it. A stack has the verdicts of all its names.
  enum Verdict : u8 { kFocused = 1, kIgnored = 2 };

  std::vector<i32> pids;
  std::vector<i32> tids;
  std::vector<std::string> comms;
  std::vector<TimeRange> times;
  std::vector<Pattern> focus;
  std::vector<Pattern> ignore;

  // Takes a comma-separated list, or one name that has commas in it.
  void add_comms(const std::string& list);
  // Takes ranges with spaces between them.
  void add_times(const std::string& list);

  // By thread and time. Throws UsageError if times are asked of a sample that has none.
  bool admits(const Sample& sample) const;
  bool admits_comm(std::string_view comm) const;

  u8 verdicts_on(std::string_view name) const;
  bool admits_stack(u8 verdicts) const { return verdicts == (focus.empty() ? 0 : kFocused); }
};

}  // namespace perfpipe::profile
