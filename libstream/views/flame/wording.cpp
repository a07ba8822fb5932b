#include "views/flame/wording.h"

#include <fmt/format.h>

#include <cmath>

#include "profile/wording.h"

namespace perfpipe::flame {
namespace {

using profile::Unit;

Unit unit_of(const profile::Profile& profile, const Stacks& stacks) {
  // Samples whose input gave no period weigh 1 each, which is no nanosecond.
  const profile::Weight samples(profile.samples - profile.filtered);
  if (profile.unit == Unit::kNanoseconds && profile.stacks.total() == samples)
    return Unit::kSamples;
  // Folded text has no unit. But waits are timed, unless their weights are small enough for counts.
  constexpr u64 kMostCounted = 10'000'000;
  const bool is_timed = profile.samples == 0 && stacks.has_waits() &&
                        profile.stacks.total() > profile::Weight(kMostCounted);
  return is_timed ? Unit::kNanoseconds : profile.unit;
}

std::string noun_for(Unit unit, const std::string& event) {
  switch (unit) {
    case Unit::kUnknown: return "units";
    case Unit::kSamples: return "samples";
    case Unit::kEvents: return event.empty() ? "events" : event;
    case Unit::kNanoseconds:
    case Unit::kBytes: break;
  }
  return "";
}

}  // namespace

Wording::Wording(const Stacks& stacks, const profile::Profile& after,
                 const profile::Profile* before, const Options& options)
    : total_(stacks.total()),
      compares_(before != nullptr),
      absolute_(options.absolute),
      unit_(unit_of(after, stacks)) {
  const bool units_differ =
      compares_ && (unit_of(*before, stacks) != unit_ ||
                    noun_for(unit_, before->event) != noun_for(unit_, after.event));
  if (units_differ || !options.unit.empty()) unit_ = Unit::kUnknown;
  noun_ = options.unit.empty() ? noun_for(unit_, after.event) : options.unit;
}

std::string Wording::amount(profile::Weight weight) const {
  return profile::amount(weight, unit_) + (noun_.empty() ? "" : ' ' + noun_);
}

std::string Wording::measures(const Weights& weights) const {
  std::string now = amount(weights.after) + ", " + percent(weights.after, total_.after);
  if (!compares_) return now;
  if (weights.before.is_zero()) return now + "; new";
  const std::string was = amount(weights.before) + ", " + percent(weights.before, total_.before);
  if (weights.after.is_zero()) return "vanished; was " + was;
  return fmt::format("{}; was {}; {}", now, was, change(weights));
}

std::string Wording::states(const ByState& parts) const {
  std::vector<std::string> texts;
  for (size_t state = 0; state < parts.size(); ++state) {
    if (parts[state].is_zero()) continue;
    texts.push_back(fmt::format("{} {}", amount(parts[state]), kStateNames[state]));
  }
  return texts.size() < 2 ? "" : fmt::format("{}", fmt::join(texts, ", "));
}

double Wording::points_of_change(const Weights& weights) const {
  return weights.after.percent_of(absolute_ ? total_.before : total_.after) -
         weights.before.percent_of(total_.before);
}

std::string Wording::change(const Weights& weights) const {
  const auto& [after, before] = weights;
  if (absolute_)
    return before > after ? '-' + amount(before - after) : '+' + amount(after - before);
  const double points = points_of_change(weights);
  return fmt::format("{:+.2f} points", std::abs(points) < 0.005 ? 0 : points);
}

std::string percent(profile::Weight part, profile::Weight whole) {
  return fmt::format("{:.2f}%", part.percent_of(whole));
}

}  // namespace perfpipe::flame
