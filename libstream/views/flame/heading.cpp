#include "views/flame/heading.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/wording.h"

namespace perfpipe::flame {
namespace {

using profile::Profile;

std::string joined(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, separator));
}

// The result looks like "a", "a, b" or "a, b and 3 more".
std::string of_recordings(const Profile& profile, std::string Origin::*field) {
  constexpr size_t kMostListed = 2;
  std::vector<std::string> listed;
  HashSet<std::string> seen = {""};
  for (const Origin& origin : profile.origins) {
    if (seen.insert(origin.*field).second) listed.push_back(origin.*field);
  }
  const size_t more = listed.size() - std::min(listed.size(), kMostListed);
  listed.resize(listed.size() - more);
  return joined(listed, ", ") + (more == 0 ? "" : fmt::format(" and {} more", more));
}

// The file may be opened in any time zone.
std::string date_of(const Profile& profile) {
  if (profile.origins.empty() || !profile.origins[0].clocks) return "";
  const Origin& origin = profile.origins[0];
  const u64 start = origin.clocks->wall;
  const u64 wall = profile.span ? origin.wall_time(profile.span->first).value_or(start) : start;
  return fmt::format("{:%F %R} UTC", fmt::gmtime(static_cast<time_t>(wall / 1'000'000'000)));
}

// The result looks like "11.0 s of cpu-clock in 11,044 samples".
std::string extent_of(const Profile& profile, const Wording& wording) {
  std::string text = wording.amount(profile.stacks.total());
  if (!profile.event.empty() && profile.event != wording.noun()) {
    text += " of " + (profile.event == "wall" ? "wall time" : profile.event);
  }
  if (profile.samples != 0 && wording.noun() != "samples") {
    text += " in " + profile::counted(profile.samples - profile.filtered, "sample");
  }
  return text;
}

std::string source_of(const Profile& profile) {
  const std::string host = of_recordings(profile, &Origin::hostname);
  return joined(
      {joined({of_recordings(profile, &Origin::command), host}, " on "), date_of(profile)}, ", ");
}

std::string title_of(const Profile& profile, bool compares, const Options& options) {
  if (!options.title.empty()) return options.title;
  const std::string command = of_recordings(profile, &Origin::command);
  const std::string kind = options.icicle ? "Icicle graph" : "Flame graph";
  if (compares) return kind + " of changes" + (command.empty() ? "" : " in " + command);
  return command.empty() ? kind : kind + " of " + command;
}

void note_shortfalls(const Profile& profile, std::string_view side,
                     std::vector<Heading::Note>& notes) {
  std::vector<std::string> phrases = profile::shortfalls(profile);
  if (profile.filtered != 0) {
    phrases.push_back(fmt::format("options left out {} of {}",
                                  profile::with_commas(profile::Weight(profile.filtered)),
                                  profile::counted(profile.samples, "sample")));
  }
  if (phrases.empty()) return;
  const bool is_damaged = profile.losses.damaged_places != 0;
  notes.push_back({fmt::format("{}{}{}", side, is_damaged ? "Incomplete: the input was " : "",
                               joined(phrases, " · ")),
                   is_damaged});
}

// Where the whole shrank, a function's share can rise though its weight fell.
void note_changed_total(const Profile& after, const Profile& before,
                        std::vector<Heading::Note>& notes) {
  constexpr double kNotablePercent = 10;
  const double growth = after.stacks.total().percent_of(before.stacks.total()) - 100;
  if (std::abs(growth) < kNotablePercent) return;
  notes.push_back({fmt::format("The whole {} by {:.0f}%, so a share can {} though its weight {}",
                               growth < 0 ? "shrank" : "grew", std::abs(growth),
                               growth < 0 ? "rise" : "fall", growth < 0 ? "fell" : "rose")});
}

}  // namespace

Heading::Heading(const Profile& after, const Profile* before, const Wording& wording,
                 const Options& options)
    : title(title_of(after, before != nullptr, options)) {
  const std::string merged = options.reverse ? "merged from the leaves" : "";
  if (before == nullptr) {
    subtitle = joined({extent_of(after, wording), source_of(after), merged}, " · ");
    note_shortfalls(after, "", notes);
  } else {
    const auto side = [&wording](const Profile& profile) {
      return joined({extent_of(profile, wording), source_of(profile)}, ", ");
    };
    subtitle = joined({"Before: " + side(*before), "After: " + side(after), merged}, " · ");
    note_shortfalls(*before, "Before: ", notes);
    note_shortfalls(after, "After: ", notes);
    note_changed_total(after, *before, notes);
  }
  guide = fmt::format(
      "A box is a function, {} {}, and as wide as its share. Left to right is by name, not time.",
      options.icicle ? "below" : "on top of", options.reverse ? "what it called" : "its caller");
}

}  // namespace perfpipe::flame
