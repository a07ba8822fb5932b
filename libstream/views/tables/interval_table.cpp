#include "views/tables/interval_table.h"

#include <cmath>

#include "profile/short_names.h"
#include "profile/wording.h"
#include "views/tables/ranking.h"

namespace perfpipe::tables {
namespace {

using Interval = IntervalSums::Interval;

constexpr size_t kBarCells = 12;

// Something always shows as more than nothing.
std::string bar(double fraction, bool on_terminal) {
  static constexpr std::array<std::string_view, 9> kEighths = {"",  "▏", "▎", "▍", "▌",
                                                               "▋", "▊", "▉", "█"};
  if (!on_terminal) return std::string(static_cast<size_t>(std::ceil(fraction * kBarCells)), '*');
  const auto eighths = static_cast<size_t>(std::ceil(fraction * kBarCells * 8));
  std::string text;
  for (size_t cell = 0; cell < eighths / 8; ++cell) text += kEighths.back();
  return text.append(kEighths[eighths % 8]);
}

// As many leaders are shown as can be read.
std::string leaders_text(const Interval& interval, const RowLabels& labels, size_t room) {
  constexpr size_t kFairCells = 24;
  constexpr size_t kShareCells = 5;
  constexpr size_t kGutterCells = 2;
  std::vector<size_t> wants;
  size_t taken = 0;
  size_t fair = 0;
  for (const IntervalSums::Share& leader : interval.leaders) {
    const size_t want = profile::cells_of(labels.name(leader.key, kAnyRoom));
    const size_t more = kShareCells + (wants.empty() ? 0 : kGutterCells);
    fair += std::min(want, kFairCells);
    if (!wants.empty() && taken + more + fair > room) break;
    taken += more;
    wants.push_back(want);
  }
  const std::vector<size_t> parts = share_out(wants, room - std::min(room, taken));
  std::string text;
  for (size_t index = 0; index < parts.size(); ++index) {
    const IntervalSums::Share& leader = interval.leaders[index];
    text += fmt::format("{}{:3.0f}% {}", index == 0 ? "" : "  ",
                        leader.weight.percent_of(interval.sum.weight),
                        labels.name(leader.key, room == kAnyRoom ? room : parts[index]));
  }
  return text;
}

std::string leaders_json(const Interval& interval, const RowLabels& labels) {
  std::string json;
  for (const IntervalSums::Share& leader : interval.leaders) {
    JsonMembers members;
    labels.add_members(members, leader.key);
    members.add_share("self", leader.weight, interval.sum.weight);
    json.append(json.empty() ? "{" : ",{").append(members.text(), 1).append("}");
  }
  return '[' + json + ']';
}

// An interval stands out if it weighs half as much again as the median of those that are not empty.
double weight_of_a_spike(const std::vector<Interval>& intervals) {
  std::vector<double> weights;
  for (const Interval& interval : intervals) {
    if (!interval.sum.weight.is_zero()) weights.push_back(interval.sum.weight.to_double());
  }
  if (weights.empty()) return 0;
  const auto median = weights.begin() + weights.size() / 2;
  std::ranges::nth_element(weights, median);
  return 1.5 * *median;
}

void apply_limits(Table& table, std::vector<Interval>& intervals, Limits limits,
                  profile::Weight whole) {
  const size_t shown = rank(
      intervals, limits,
      [&](const Interval& interval) { return interval.sum.weight.percent_of(whole); },
      [](const Interval& a, const Interval& b) {
        return a.sum.weight != b.sum.weight ? a.sum.weight > b.sum.weight : a.number < b.number;
      });
  if (shown < intervals.size()) {
    profile::Weight rest;
    for (const Interval& interval : std::span(intervals).subspan(shown))
      rest += interval.sum.weight;
    table.foot.push_back(fmt::format("{} left out, with {} of the weight",
                                     profile::counted(intervals.size() - shown, "line"),
                                     profile::share_text(rest.percent_of(whole))));
  }
  intervals.resize(shown);
  std::ranges::sort(intervals, {}, &Interval::number);
}

}  // namespace

void print_intervals(const profile::Profile& profile, const RowLabels& labels,
                     const IntervalSums& sums, bool whole_recording, Limits limits,
                     Printer& printer) {
  const profile::Weight whole = profile.stacks.total();
  Table table{.view = "interval"};
  table.describe(profile, whole);
  std::vector<Interval> intervals = sums.intervals(profile, whole_recording);
  const double spike = weight_of_a_spike(intervals);
  if (limits.is_given()) apply_limits(table, intervals, limits, whole);
  profile::Weight heaviest;
  for (const Interval& interval : intervals) {
    if (interval.sum.weight > heaviest) heaviest = interval.sum.weight;
  }

  const u64 length = sums.length();
  const auto from = [&](size_t row) { return intervals[row].number * length; };
  const auto to = [&](size_t row) { return from(row) + intervals[row].count * length; };
  const Origin origin = profile.origins.empty() ? Origin() : profile.origins.front();
  const auto time_of_day = [&](size_t row, size_t) {
    return profile::time_of_day(origin.wall_time(sums.start() + from(row)).value_or(0));
  };

  table.rows = intervals.size();
  table.columns.push_back({"Time", Column::kNumber, [&](size_t row, size_t) {
                             return profile::span_text(from(row), to(row), length);
                           }});
  if (origin.clocks)
    table.columns.push_back({"Time of day", Column::kText, time_of_day, printer.on_terminal()});
  table.columns.push_back(
      {profile.unit == profile::Unit::kSamples ? "Samples" : "Weight", Column::kNumber,
       [&](size_t row, size_t) { return amount(intervals[row].sum.weight, profile.unit); }});
  table.columns.push_back({"", Column::kText, [&](size_t row, size_t) {
                             return bar(intervals[row].sum.weight.percent_of(heaviest) / 100,
                                        printer.on_terminal());
                           }});
  table.columns.push_back({"Leading", Column::kName, [&](size_t row, size_t room) {
                             return leaders_text(intervals[row], labels, room);
                           }});
  table.heat = [&](size_t row) {
    return intervals[row].sum.weight.to_double() > spike ? Heat::kRed : Heat::kPlain;
  };
  table.json = [&](size_t row, JsonMembers& json) {
    json.add_span(from(row), to(row));
    if (origin.clocks) json.add_text("time_of_day", time_of_day(row, kAnyRoom));
    json.add_share("weight", intervals[row].sum.weight, whole);
    json.add_count("samples", intervals[row].sum.samples);
    json.add_json("leading", leaders_json(intervals[row], labels));
  };
  printer.print(table);
}

}  // namespace perfpipe::tables
