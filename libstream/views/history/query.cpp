#include "views/history/query.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "base/text.h"
#include "profile/time_selection.h"
#include "views/history/labels.h"

namespace perfpipe::history {
namespace {

std::optional<i64> seconds_in(const std::string& text, const std::string& format, time_t now) {
  tm parts{};
  localtime_r(&now, &parts);
  parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
  const char* end = strptime(text.c_str(), format.c_str(), &parts);
  if (end == nullptr || *end != '\0') return std::nullopt;
  const i64 offset = parts.tm_gmtoff;
  parts.tm_isdst = -1;
  return format.ends_with("%z") ? timegm(&parts) - offset : mktime(&parts);
}

}  // namespace

void Query::add_label(std::string_view text) {
  auto [key, value] = parse_label(text);
  labels[key].push_back(std::move(value));
}

bool Query::admits(const std::string& key, std::string_view value) const {
  const auto wanted = labels.find(key);
  return wanted == labels.end() || std::ranges::any_of(wanted->second, [&](std::string_view one) {
           return takes_prefix(key) ? value.starts_with(one) : value == one;
         });
}

bool Query::admits(const Labels& of_window) const {
  return std::ranges::all_of(labels, [&](const auto& wanted) {
    const std::string& key = wanted.first;
    return source_label_named(key) != nullptr ||
           (of_window.contains(key) && admits(key, of_window.at(key)));
  });
}

bool Query::admits(const Source& source) const {
  return std::ranges::all_of(kSourceLabels, [&](const SourceLabel& label) {
    return admits(std::string(label.name), source.*label.value);
  });
}

bool Query::chooses_sources() const {
  return std::ranges::any_of(
      labels, [](const auto& wanted) { return source_label_named(wanted.first) != nullptr; });
}

u64 parse_moment(const std::string& text, u64 now_ms) {
  if (text == "now") return now_ms;
  // A bare number could be an age or a moment.
  const bool is_age = text.find_first_not_of("0123456789.") != text.npos && !text.starts_with('@');
  if (is_age || text.starts_with('@')) {
    if (const auto length = profile::parse_duration(text.substr(is_age ? 0 : 1))) {
      const u64 milliseconds = *length / kNanosecondsPerMillisecond;
      return is_age ? now_ms - std::min(now_ms, milliseconds) : milliseconds;
    }
  }
  for (const std::string format : {"%F", "%FT%T", "%FT%R", "%F %T", "%F %R", "%T", "%R"}) {
    for (const char* zone : {"", "%z"}) {
      if (const auto seconds = seconds_in(text, format + zone, now_ms / 1000)) {
        return std::min<u64>(std::max<i64>(*seconds, 0) * 1000, kLatestMillisecond);
      }
    }
  }
  throw UsageError("'{}' is no time; try 2h, 22:00, 2026-01-31, 2026-01-31T22:00Z or @SECONDS",
                   text);
}

std::string utc_text(u64 milliseconds) {
  const std::string fraction =
      milliseconds % 1000 == 0 ? "" : fmt::format(".{:03}", milliseconds % 1000);
  return fmt::format("{:%FT%T}{}Z", fmt::gmtime(static_cast<time_t>(milliseconds / 1000)),
                     fraction);
}

}  // namespace perfpipe::history
