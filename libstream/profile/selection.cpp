#include "profile/selection.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::profile {
namespace {

// The text is read as an integer, since a double cannot hold nanoseconds since 1970.
std::optional<u64> nanoseconds_in(std::string_view seconds) {
  constexpr size_t kDecimals = 9;
  const std::string whole(take_until(seconds, '.'));
  if (seconds.size() > kDecimals || (whole.empty() && seconds.empty())) return std::nullopt;
  return parse_number<u64>(whole + std::string(seconds).append(kDecimals - seconds.size(), '0'));
}

template <class T, class Wanted>
bool is_empty_or_has(const std::vector<T>& list, const Wanted& wanted) {
  return list.empty() || std::find(list.begin(), list.end(), wanted) != list.end();
}

bool any_is_found(const std::vector<Pattern>& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const Pattern& pattern) { return pattern.is_found_in(name); });
}

}  // namespace

Pattern::Pattern(const std::string& expression) {
  auto compiled = std::make_unique<regex_t>();
  if (const int fault = regcomp(compiled.get(), expression.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    regerror(fault, compiled.get(), cause.data(), cause.size());
    throw UsageError("bad regular expression '{}': {}", expression, cause.data());
  }
  compiled_.reset(compiled.release(), [](regex_t* regex) {
    regfree(regex);
    delete regex;
  });
}

bool Pattern::is_found_in(std::string_view text) const {
  const std::string terminated(text);
  regmatch_t whole{0, static_cast<regoff_t>(text.size())};  // a name may hold NULs
  return regexec(compiled_.get(), terminated.c_str(), 1, &whole, REG_STARTEND) == 0;
}

TimeRange TimeRange::parse(std::string_view text) {
  std::string_view stop = text;
  const std::string_view start = take_until(stop, ',');
  const TimeRange always;
  const std::optional<u64> first = start.empty() ? always.first : nanoseconds_in(start);
  const std::optional<u64> last = stop.empty() ? always.last : nanoseconds_in(stop);
  if (!first || !last) {
    throw UsageError("--time takes START,STOP in seconds, such as 2843.5,2844, not '{}'", text);
  }
  if (*first > *last) throw UsageError("--time {} stops before it starts", text);
  return {*first, *last};
}

void Selection::add_comms(const std::string& list) {
  comms.push_back(list);
  for (const std::string_view comm : split(list, ',')) comms.emplace_back(comm);
}

void Selection::add_times(const std::string& list) {
  if (trimmed(list).empty()) throw UsageError("--time needs START,STOP");
  for (const std::string_view range : split(list, ' ')) {
    if (range.empty()) continue;
    // "1, 2" would otherwise be everything from 1 on, and everything from 2 on.
    if (range.find(',') == range.npos) {
      throw UsageError("--time takes START,STOP in seconds with no space inside, not '{}'", list);
    }
    times.push_back(TimeRange::parse(range));
  }
}

bool Selection::admits(const Sample& sample) const {
  if (!times.empty()) {
    if (!sample.time) {
      throw UsageError("--time needs each sample's time, {}",
                       sample.count ? "which merged input lacks; run psym without --merge"
                                    : "which this recording lacks");
    }
    const auto holds_sample = [&](const TimeRange& range) {
      return range.first <= *sample.time && *sample.time <= range.last;
    };
    if (std::none_of(times.begin(), times.end(), holds_sample)) return false;
  }
  return is_empty_or_has(pids, sample.pid) && is_empty_or_has(tids, sample.tid) &&
         admits_comm(sample.comm.value_or(""));
}

bool Selection::admits_comm(std::string_view comm) const { return is_empty_or_has(comms, comm); }

u8 Selection::matches_of(std::string_view name) const {
  return (any_is_found(focus, name) ? kFocus : 0) | (any_is_found(ignore, name) ? kIgnore : 0);
}

}  // namespace perfpipe::profile
