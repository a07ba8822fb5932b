#include "profile/time_selection.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::profile {
namespace {

constexpr u64 kSecond = 1'000'000'000;
constexpr u64 kWholeInPercent = 100 * kSecond;
using WideTime = unsigned __int128;

// The text is read as an integer, since a double cannot hold nanoseconds since 1970.
std::optional<u64> billionths_in(std::string_view decimal) {
  constexpr size_t kDecimals = 9;
  const std::string whole(take_until(decimal, '.'));
  if (decimal.size() > kDecimals || (whole.empty() && decimal.empty())) return std::nullopt;
  return parse_number<u64>(whole + std::string(decimal).append(kDecimals - decimal.size(), '0'));
}

std::optional<u64> percent_in(std::string_view text) {
  if (!text.ends_with('%')) return std::nullopt;
  const auto percent = billionths_in(text.substr(0, text.size() - 1));
  return percent <= kWholeInPercent ? percent : std::nullopt;
}

// The text is "14:03" or "14:03:05.5".
std::optional<u64> since_midnight_in(std::string_view text) {
  const auto hours = parse_number<u64>(take_until(text, ':'));
  const auto minutes = parse_number<u64>(take_until(text, ':'));
  const auto seconds = text.empty() ? 0 : billionths_in(text);
  if (!hours || !minutes || !seconds || hours > 23 || minutes > 59 || seconds >= 60 * kSecond) {
    return std::nullopt;
  }
  return (*hours * 60 + *minutes) * 60 * kSecond + *seconds;
}

// The result is in nanoseconds since 1970. The day is one of the local time zone.
u64 wall_time_on(std::tm day, u64 since_midnight) {
  const int seconds = static_cast<int>(since_midnight / kSecond);
  day.tm_hour = seconds / 3600;
  day.tm_min = seconds / 60 % 60;
  day.tm_sec = seconds % 60;
  day.tm_isdst = -1;
  return std::max<time_t>(std::mktime(&day), 0) * kSecond + since_midnight % kSecond;
}

// This gives the first time from `earliest` on at which a clock on the wall shows that time of day.
u64 next_wall_time(u64 earliest, u64 since_midnight) {
  const auto seconds = static_cast<time_t>(earliest / kSecond);
  std::tm day{};
  localtime_r(&seconds, &day);
  if (wall_time_on(day, since_midnight) < earliest) ++day.tm_mday;
  return wall_time_on(day, since_midnight);
}

const Origin::ClockPair& clocks_of(const Origin& origin) {
  if (origin.clocks) return *origin.clocks;
  throw UsageError(
      "this recording does not say what time of day it was (perf record needs -k mono); "
      "give --time seconds from the start, such as +1.5,+2");
}

u64 recording_time(u64 wall, const Origin& origin) {
  const Origin::ClockPair& clocks = clocks_of(origin);
  return wall + clocks.recording < clocks.wall ? 0 : wall + clocks.recording - clocks.wall;
}

// A date and its time, as pscript prints them, must not be split at the space.
std::string with_dates_joined(std::string list) {
  for (size_t at = 6; at + 3 < list.size(); ++at) {
    if (list[at] == ' ' && list[at - 3] == '-' && list[at - 6] == '-' && list[at + 3] == ':') {
      list[at] = 'T';
    }
  }
  return list;
}

}  // namespace

std::optional<u64> parse_duration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, u64>, 10> kUnits = {
      {{"", kSecond},
       {"ns", 1},
       {"us", 1000},
       {"µs", 1000},
       {"ms", 1'000'000},
       {"s", kSecond},
       {"m", 60 * kSecond},
       {"min", 60 * kSecond},
       {"h", 3600 * kSecond},
       {"d", 86400 * kSecond}}};
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<u64> number = billionths_in(text.substr(0, digits));
  for (const auto& [name, size] : kUnits) {
    if (!number || trimmed(text.substr(digits)) != name) continue;
    const WideTime duration = WideTime{*number} * size / kSecond;
    if (duration >> 63 == 0) return static_cast<u64>(duration);
  }
  return std::nullopt;
}

std::optional<TimeSelection::Point> TimeSelection::Point::parse(std::string_view text) {
  const auto point = [](Kind kind, std::optional<u64> value) {
    return value ? std::optional(Point{kind, *value}) : std::nullopt;
  };
  if (text.empty()) return Point();
  if (take_prefix(text, "+")) return point(kFromStart, parse_duration(text));
  if (text.ends_with('%')) return point(kPercent, percent_in(text));
  if (text.find(':') == text.npos) return point(kClock, billionths_in(text));
  if (text.find('T') == text.npos) return point(kTimeOfDay, since_midnight_in(text));

  const std::string date(take_until(text, 'T'));
  std::tm day{};
  const char* end = strptime(date.c_str(), "%F", &day);
  const std::optional<u64> time = since_midnight_in(text);
  if (end == nullptr || *end != '\0' || !time) return std::nullopt;
  return Point{kDate, wall_time_on(day, *time)};
}

void TimeSelection::add(const std::string& list) {
  if (trimmed(list).empty()) throw UsageError("--time needs START,STOP");
  const std::string joined = with_dates_joined(list);
  for (const std::string_view span : split(joined, ' ')) {
    if (span.empty() || add_slices(span)) continue;
    // "1, 2" would otherwise be everything from 1 on, and everything from 2 on.
    if (span.find(',') == span.npos) {
      throw UsageError("--time takes START,STOP with no space inside, such as +1.5,+2, not '{}'",
                       list);
    }
    std::string_view stop = span;
    const std::string_view start = take_until(stop, ',');
    add_span(start, stop, span);
  }
}

// perf's spellings are "10%/2" for the second tenth, "10%" for the first, and "0%-10%". All but the
// second may form a list.
bool TimeSelection::add_slices(std::string_view text) {
  if (const auto percent = percent_in(text)) {
    spans_.push_back({{Point::kPercent, 0}, {Point::kPercent, *percent}});
    return true;
  }
  if (text.find("%/") == text.npos && text.find("%-") == text.npos) return false;
  for (const std::string_view slice : split(text, ',')) {
    std::string_view rest = slice;
    if (slice.find("%-") != slice.npos) {
      const std::string_view start = take_until(rest, '-');
      add_span(start, rest, slice);
      continue;
    }
    const std::optional<u64> size = percent_in(take_until(rest, '/'));
    const u64 number = parse_number<u64>(rest).value_or(0);
    if (size.value_or(0) == 0 || number == 0 || number > kWholeInPercent / *size) {
      throw UsageError("--time takes a slice such as 10%/2, the second tenth, not '{}'", slice);
    }
    spans_.push_back({{Point::kPercent, *size * (number - 1)}, {Point::kPercent, *size * number}});
  }
  return true;
}

void TimeSelection::add_span(std::string_view start, std::string_view stop, std::string_view text) {
  const std::optional<Point> first = Point::parse(start);
  const std::optional<Point> last = Point::parse(stop);
  if (!first || !last) {
    throw UsageError(
        "--time takes START,STOP such as +1.5,+2 or 2843.5,2844 or 14:03:05,14:03:06, not '{}'",
        text);
  }
  // Times of day may lie on both sides of midnight.
  if (first->kind == last->kind && first->kind != Point::kTimeOfDay &&
      first->billionths > last->billionths) {
    throw UsageError("--time {} stops before it starts", text);
  }
  spans_.push_back({*first, *last});
}

bool TimeSelection::has(Point::Kind kind) const {
  return std::ranges::any_of(spans_, [kind](const Span& span) {
    return span.start.kind == kind || span.stop.kind == kind;
  });
}

TimeSelection::Window TimeSelection::window(const Span& span, TimeRange recorded,
                                            const Origin& origin) {
  constexpr u64 kDay = 24 * 3600 * kSecond;
  // A time of day is the first such one after `earliest`, which is on the wall's clock.
  const auto time_of = [&](Point point, u64 if_open, u64 earliest) -> u64 {
    switch (point.kind) {
      case Point::kOpen: return if_open;
      case Point::kClock: return point.billionths;
      case Point::kFromStart: return recorded.first + std::min(point.billionths, ~recorded.first);
      case Point::kPercent:
        return recorded.first + static_cast<u64>(WideTime{recorded.last - recorded.first} *
                                                 point.billionths / kWholeInPercent);
      case Point::kDate: return recording_time(point.billionths, origin);
      case Point::kTimeOfDay: break;
    }
    return recording_time(next_wall_time(earliest, point.billionths), origin);
  };

  // A span of the day is the first that ends within the recording or after it. An open one is
  // taken to start or stop within half a day of the recording's start.
  const u64 wall = origin.wall_time(recorded.first).value_or(0);
  const auto before = [](u64 time, u64 lead) { return time - std::min(time, lead); };
  Window window;
  if (span.start.kind == Point::kTimeOfDay && span.stop.kind == Point::kTimeOfDay) {
    const u64 stop = next_wall_time(wall, span.stop.billionths);
    window.first = time_of(span.start, 0, before(stop, kDay - 1));
    window.last = recording_time(stop, origin);
  } else {
    window.first = time_of(span.start, 0, before(wall, kDay / 2));
    window.last = time_of(span.stop, ~u64{0}, before(wall, kDay / 2));
  }
  // Samples are in order only within a thread, so a few may be older than the first that was read.
  if (span.start.kind == Point::kFromStart && span.start.billionths == 0) window.first = 0;
  // As in perf, slices that touch share no sample.
  window.excludes_last = span.stop.kind == Point::kPercent && window.last != recorded.last;
  return window;
}

std::vector<TimeSelection::Window> TimeSelection::windows(TimeRange recorded,
                                                          const Origin& origin) const {
  std::vector<Window> all;
  all.reserve(spans_.size());
  for (const Span& span : spans_) all.push_back(window(span, recorded, origin));
  std::ranges::sort(all, {}, &Window::first);

  std::vector<Window> apart;
  for (const Window& next : all) {
    if (next.first > next.last) continue;
    if (apart.empty() || next.first > apart.back().last) {
      apart.push_back(next);
    } else if (next.last > apart.back().last || next.holds(apart.back().last)) {
      apart.back().last = next.last;
      apart.back().excludes_last = next.excludes_last;
    }
  }
  return apart;
}

}  // namespace perfpipe::profile
