#include "profile/name_filter.h"

#include <algorithm>

namespace perfpipe::profile {

NameFilter::NameFilter(const std::vector<Pattern>& focus, const std::vector<Pattern>& ignore) {
  for (const Pattern& pattern : focus) rules_.push_back({.pattern = pattern, .is_focus = true});
  for (const Pattern& pattern : ignore) rules_.push_back({.pattern = pattern, .is_focus = false});
}

u32 NameFilter::note(Function function) {
  const u32 id = keys_.intern(function.key());
  if (id == functions_.size()) {
    for (Rule& rule : rules_) {
      rule.fits.push_back(rule.pattern.fit(function));
      rule.best = std::max(rule.best, rule.fits.back());
    }
    functions_.push_back(std::move(function));
  }
  const auto fits = [id](const Rule& rule) { return rule.fits[id] != Pattern::Fit::kNone; };
  return std::ranges::any_of(rules_, fits) ? id : kNoMatch;
}

bool NameFilter::is_settled() const {
  return std::ranges::all_of(
      rules_, [](const Rule& rule) { return rule.best == Pattern::Fit::kWholeName; });
}

bool NameFilter::admits(std::span<const u32> matches) const {
  bool is_in_focus = rules_.empty() || !rules_.front().is_focus;
  for (const Rule& rule : rules_) {
    if (rule.best == Pattern::Fit::kNone) continue;
    if (std::ranges::none_of(matches, [&](u32 id) { return rule.fits[id] == rule.best; })) continue;
    if (!rule.is_focus) return false;
    is_in_focus = true;
  }
  return is_in_focus;
}

void NameFilter::agree_with(const NameFilter& other) {
  for (size_t index = 0; index < rules_.size(); ++index) {
    if (other.rules_[index].best < Pattern::Fit::kShortName) continue;
    rules_[index].best = std::max(rules_[index].best, Pattern::Fit::kShortName);
    rules_[index].is_name_elsewhere = true;
  }
}

void NameFilter::report(const Log& log) const {
  for (const Rule& rule : rules_) {
    if (!rule.is_name_elsewhere) select(rule.pattern, functions_, log);
  }
}

}  // namespace perfpipe::profile
