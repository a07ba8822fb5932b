#pragma once

#include "views/history/entry.h"

namespace perfpipe::history {

// A query chooses windows by their start, so spans that adjoin share none.
struct Query {
  u64 since_ms = 0;
  u64 until_ms = kLatestMillisecond;
  u64 step_ms = 0;  // 0 adds up all of time
  // Each key must have one of its values.
  std::map<std::string, std::vector<std::string>> labels;

  void add_label(std::string_view text);

  bool admits(const Window& window) const {
    return since_ms <= window.start_ms && window.start_ms < until_ms;
  }
  bool admits(const Labels& of_window) const;
  bool admits(const Source& source) const;
  bool admits(const std::string& key, std::string_view value) const;
  bool chooses_sources() const;
  u64 step_of(const Window& window) const {
    return step_ms == 0 ? 0 : window.start_ms / step_ms * step_ms;
  }

  // Container runtimes show only the start of an id.
  static bool takes_prefix(std::string_view key) { return key == "container"; }
};

// The text is an age such as "2h", a date, a time of day, or "@" and seconds since 1970. Times are
// local, unless they end in "Z" or an offset. This throws UsageError.
u64 parse_moment(const std::string& text, u64 now_ms);
// The result looks like "2026-01-31T22:00:00Z".
std::string utc_text(u64 milliseconds);

}  // namespace perfpipe::history
