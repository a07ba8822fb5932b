#pragma once

#include <optional>
#include <string>
#include <vector>

#include "event/origin.h"

namespace perfpipe::profile {

// The range is in nanoseconds on the recording's clock, and includes both ends.
struct TimeRange {
  u64 first = 0;
  u64 last = ~u64{0};

  bool operator==(const TimeRange&) const = default;
};

// The text is a number with a unit, such as "100ms" or "1.5s". Without one it is in seconds.
std::optional<u64> parse_duration(std::string_view text);

// These are the spans that --time names, of which some mean nothing until the recording is known.
class TimeSelection {
 public:
  // A window is a span on the recording's clock. A wait is cut at `last` itself, since it fills the
  // time between two instants.
  struct Window : TimeRange {
    bool excludes_last = false;

    bool holds(u64 time) const {
      return first <= time && (time < last || (time == last && !excludes_last));
    }
  };

  // The list has spaces between spans. Bad text throws UsageError.
  void add(const std::string& list);

  bool is_empty() const { return spans_.empty(); }
  bool needs_start() const { return has(Point::kFromStart); }
  bool needs_end() const { return has(Point::kPercent); }

  // The windows are in order, and do not overlap. `recorded` runs from the first sample to the
  // last. This throws UsageError if it needs a clock that the origin lacks.
  std::vector<Window> windows(TimeRange recorded, const Origin& origin) const;

 private:
  struct Point {
    enum Kind : u8 { kOpen, kClock, kFromStart, kPercent, kTimeOfDay, kDate };
    Kind kind = kOpen;
    u64 billionths = 0;  // of a second, or of a percent

    static std::optional<Point> parse(std::string_view text);
  };
  struct Span {
    Point start;
    Point stop;
  };

  bool add_slices(std::string_view text);
  void add_span(std::string_view start, std::string_view stop, std::string_view text);
  bool has(Point::Kind kind) const;
  static Window window(const Span& span, TimeRange recorded, const Origin& origin);

  std::vector<Span> spans_;
};

}  // namespace perfpipe::profile
