#include "profile/wording.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace perfpipe::profile {
namespace {

// Each unit is a thousand times the one before.
std::string scaled(double value, std::span<const std::string_view> units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{:.{}f} {}", value, unit > 0 && value < 99.95 ? 1 : 0, units[unit]);
}

}  // namespace

std::string time_of_day(u64 wall) {
  const auto seconds = static_cast<time_t>(wall / 1'000'000'000);
  return fmt::format("{:%T}.{:03}", fmt::localtime(seconds), wall / 1'000'000 % 1000);
}

std::string with_commas(Weight weight) {
  std::string text = weight.text();
  for (size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) {
    text.insert(end - 3, 1, ',');
  }
  return text;
}

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(Weight(count)), noun, count == 1 ? "" : "s");
}

std::string amount(Weight weight, Unit unit) {
  static constexpr std::array<std::string_view, 4> kTimes = {"ns", "µs", "ms", "s"};
  static constexpr std::array<std::string_view, 6> kMultiples = {"", "k", "M", "G", "T", "P"};
  const double value = weight.to_double();
  if (weight.is_zero()) return "0";
  if (unit == Unit::kNanoseconds) return scaled(value, kTimes);
  if (unit == Unit::kBytes && weight.to_u64()) return human_size(*weight.to_u64());
  return unit == Unit::kEvents && value >= 1e6 ? scaled(value, kMultiples) : with_commas(weight);
}

std::string_view name_of(Unit unit) {
  switch (unit) {
    case Unit::kSamples: return "samples";
    case Unit::kEvents: return "events";
    case Unit::kNanoseconds: return "nanoseconds";
    case Unit::kBytes: return "bytes";
    case Unit::kUnknown: break;
  }
  return "unknown";
}

std::string share_text(double percent) {
  return percent > 0 && percent < 0.05 ? "under 0.1%" : fmt::format("{:.1f}%", percent);
}

std::string seconds_text(u64 nanoseconds, size_t least_decimals) {
  std::string text =
      fmt::format("{}.{:09}", nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + least_decimals) + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string span_text(u64 from, u64 to, u64 step) {
  const std::string digits = seconds_text(step);
  const size_t decimals = digits.size() - 1 - std::min(digits.find('.'), digits.size() - 1);
  return fmt::format("+{},+{}", seconds_text(from, decimals), seconds_text(to, decimals));
}

std::string describe(TimeRange span, const Origin& origin) {
  std::string text = fmt::format("+0,+{} (on its clock {},{}", seconds_text(span.last - span.first),
                                 seconds_text(span.first), seconds_text(span.last));
  if (origin.clocks) {
    text += fmt::format("; by time of day {},{}", time_of_day(*origin.wall_time(span.first)),
                        time_of_day(*origin.wall_time(span.last)));
  }
  return text + ')';
}

std::vector<std::string> describe(const Losses& losses, u64 samples_read) {
  std::vector<std::string> phrases;
  if (losses.damaged_places != 0) {
    phrases.push_back("damaged in " + counted(losses.damaged_places, "place"));
  }
  if (const Weight lost(losses.samples); samples_read != 0 && !lost.is_zero()) {
    Weight all(samples_read);
    phrases.push_back(fmt::format("{} of samples lost ({})",
                                  share_text(lost.percent_of(all += lost)), with_commas(lost)));
  } else if (!lost.is_zero()) {
    phrases.push_back(counted(losses.samples, "sample") + " lost");
  }
  if (losses.other_records != 0) {
    phrases.push_back(counted(losses.other_records, "other record") + " lost");
  }
  if (losses.throttles != 0) phrases.push_back("throttled " + counted(losses.throttles, "time"));
  if (losses.uncounted_time != 0) {
    phrases.push_back(fmt::format("counters multiplexed: off for {:.2f} of {:.2f} s",
                                  losses.uncounted_time / 1e9, losses.multiplexed_time / 1e9));
  }
  return phrases;
}

std::vector<std::string> shortfalls(const Profile& profile) {
  std::vector<std::string> phrases = describe(profile.losses, profile.samples_of_all_events);
  const Weight whole = profile.stacks.total();
  const auto add = [&](Weight part, std::string_view what) {
    if (part.is_zero()) return;
    phrases.push_back(fmt::format("{} {}", share_text(part.percent_of(whole)), what));
  };
  add(profile.cut, "in cut stacks");
  add(profile.gapped, "in stacks with gaps");
  add(profile.unnamed, "in unnamed code");
  return phrases;
}

}  // namespace perfpipe::profile
