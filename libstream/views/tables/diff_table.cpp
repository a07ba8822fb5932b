#include "views/tables/diff_table.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/error.h"
#include "profile/comparison.h"
#include "profile/wording.h"
#include "views/tables/ranking.h"

namespace perfpipe::tables {
namespace {

using profile::Unit;
using profile::Weight;

constexpr size_t kBefore = 0;
constexpr size_t kAfter = 1;

struct Change {
  RowKey key;
  std::array<Weight, 2> weights = {};
  std::array<double, 2> percents = {};
  // These are unknown where samples are not counted.
  std::optional<bool> share_is_beyond_noise = {};
  std::optional<bool> is_beyond_noise = {};  // of what the table compares
  double size = 0;                           // in percentage points, with its sign
};

std::set<std::string> objects_in(const RowLabels& labels) {
  std::set<std::string> objects;
  for (const profile::Function& function : labels.functions().all())
    objects.insert(function.object);
  return objects;
}

// This holds two profiles under one set of labels, and how each row differs between them.
class Comparison {
 public:
  Comparison(std::array<DiffSide, 2> sides, bool absolute, bool by_total)
      : sides_(sides),
        labels_(sides[kBefore].labels.keys()),
        absolute_(absolute),
        by_total_(by_total) {
    for (const size_t side : {kBefore, kAfter}) add(side);
    judge();
  }

  const RowLabels& labels() const { return labels_; }
  std::vector<Change>& changes() { return changes_; }
  Weight whole(size_t side) const { return wholes_[side]; }
  bool knows_noise() const { return knows_noise_; }
  double overlap() const;
  // This is more than 1 where only addresses tell functions apart, as those do not line up.
  u32 functions_in(RowKey row) const { return overloads_[row.place]; }

 private:
  RowSums lined_up_sums(size_t side);
  void add(size_t side);
  void judge();

  std::array<DiffSide, 2> sides_;
  RowLabels labels_;
  bool absolute_;
  bool by_total_;
  std::array<Weight, 2> wholes_;
  std::vector<Change> changes_;
  std::vector<std::array<double, 2>> self_percents_;  // in the first order of changes_
  HashMap<u64, size_t> change_ids_;
  std::vector<u32> overloads_;  // by place
  bool knows_noise_ = false;
};

RowSums Comparison::lined_up_sums(size_t side) {
  const RowLabels& own = sides_[side].labels;
  const std::set<std::string> other_objects = objects_in(sides_[1 - side].labels);
  const auto change = [&](profile::Function& function) {
    // Builds are often kept under different names, and libraries carry their versions.
    if (!other_objects.contains(function.object)) function.object.clear();
    if (by_total_) function.inlined = false;
  };
  std::vector<u32> places(own.place_count());
  for (u32 place = 0; place < places.size(); ++place) {
    places[place] = labels_.line_up_place(own, place, change);
    overloads_.resize(labels_.place_count(), 1);
    if (own.function_at(place) == RowLabels::kNone) continue;
    u32& overloads = overloads_[places[place]];
    overloads = std::max(overloads, own.functions().overloads(own.function_at(place)));
  }
  std::vector<u32> tasks(own.task_count());
  for (u32 task = 0; task < tasks.size(); ++task) tasks[task] = labels_.line_up_task(own, task);

  const profile::StackTable& stacks = sides_[side].profile.stacks;
  RowSums sums;
  std::vector<u32> stack;
  for (u32 row = 0; row < stacks.size(); ++row) {
    const RowLabels::SplitStack split = own.split(stacks.stack(row));
    stack.clear();
    for (const u32 place : split.places) stack.push_back(places[place]);
    sums.add({tasks[split.task], stack}, {stacks.weight(row)}, labels_);
  }
  return sums;
}

void Comparison::add(size_t side) {
  const RowSums sums = lined_up_sums(side);
  wholes_[side] = sides_[side].profile.stacks.total();
  for (const RowSums::Row& row : sums.rows()) {
    const Weight weight = by_total_ ? row.total.weight : row.self.weight;
    if (weight.is_zero()) continue;
    const size_t id = change_ids_.try_emplace(row.key.packed(), changes_.size()).first->second;
    if (id == changes_.size()) {
      changes_.push_back({row.key});
      self_percents_.emplace_back();
    }
    changes_[id].weights[side] = weight;
    changes_[id].percents[side] = weight.percent_of(wholes_[side]);
    self_percents_[id][side] = row.self.weight.percent_of(wholes_[side]);
  }
}

void Comparison::judge() {
  const std::optional<double> samples_before = effective_samples(sides_[kBefore].profile);
  const std::optional<double> samples_after = effective_samples(sides_[kAfter].profile);
  knows_noise_ = samples_before && samples_after;
  const profile::NoiseTest noise(samples_before.value_or(0), samples_after.value_or(0),
                                 changes_.size());
  const double before = wholes_[kBefore].to_double();
  const double after = wholes_[kAfter].to_double();
  for (Change& change : changes_) {
    const double difference =
        change.weights[kAfter].to_double() - change.weights[kBefore].to_double();
    change.size = absolute_ ? 100 * difference / std::max(before, after)
                            : change.percents[kAfter] - change.percents[kBefore];
    if (!knows_noise_) continue;
    const double first = change.percents[kBefore] / 100;
    const double second = change.percents[kAfter] / 100;
    change.share_is_beyond_noise = noise.shares_differ(first, second);
    change.is_beyond_noise = absolute_ ? noise.weights_differ(first, second, before, after)
                                       : change.share_is_beyond_noise;
  }
}

double Comparison::overlap() const {
  double percent = 0;
  for (const auto& [before, after] : self_percents_) percent += std::min(before, after);
  return percent / 100;
}

void check_comparable(const profile::Profile& before, const profile::Profile& after,
                      DiffOptions diff, const Log& log) {
  for (const profile::Profile* side : {&before, &after}) {
    if (!side->stacks.total().is_zero() || !diff.fail_above) continue;
    throw Error("the {} input has no samples, so there is nothing to judge",
                side == &before ? "first" : "second");
  }
  profile::check_comparable(before, after, diff.absolute, log);
}

std::string signed_amount(const Change& change, Unit unit) {
  const auto& [before, after] = change.weights;
  if (before == after) return "0";
  return after > before ? '+' + amount(after - before, unit) : '-' + amount(before - after, unit);
}

// What is compared leads, and the other measure follows.
void add_change_columns(Table& table, const std::vector<Change>& changes, bool absolute,
                        std::array<Unit, 2> units) {
  const auto size = [&changes, absolute, units](size_t row, size_t) {
    return absolute ? signed_amount(changes[row], units[kAfter])
                    : fmt::format("{:+.2f}%", changes[row].size);
  };
  table.columns.push_back({"Change", Column::kNumber, size});
  for (const bool is_extra : {false, true}) {
    for (const size_t side : {kBefore, kAfter}) {
      const auto text = [&changes, side, units, is_weight = absolute != is_extra](size_t row,
                                                                                  size_t) {
        const Change& change = changes[row];
        return is_weight ? amount(change.weights[side], units[side])
                         : fmt::format("{:.2f}%", change.percents[side]);
      };
      table.columns.push_back(
          {side == kBefore ? "Before" : "After", Column::kNumber, text, is_extra});
    }
  }
}

void add_change_members(JsonMembers& json, const Change& change, const Comparison& comparison) {
  comparison.labels().add_members(json, change.key);
  const auto& [before, after] = change.weights;
  json.add_share("before", before, comparison.whole(kBefore));
  json.add_share("after", after, comparison.whole(kAfter));
  json.add_json("change", before > after ? '-' + (before - after).text() : (after - before).text());
  json.add_percent("change_points", change.percents[kAfter] - change.percents[kBefore]);
  if (change.is_beyond_noise)
    json.add_json("beyond_noise", *change.is_beyond_noise ? "true" : "false");
  if (const u32 functions = comparison.functions_in(change.key); functions > 1)
    json.add_count("functions", functions);
}

void add_diff_foot(Table& table, Comparison& comparison) {
  constexpr size_t kMostNames = 3;
  constexpr size_t kNameCells = 40;
  const std::span<const Change> changes = comparison.changes();
  std::vector<std::string> shared;
  for (const Change& change : changes.first(table.rows)) {
    if (comparison.functions_in(change.key) == 1) continue;
    shared.push_back(shared.size() < kMostNames ? comparison.labels().name(change.key, kNameCells)
                                                : "and more");
    if (shared.size() > kMostNames) break;
  }
  if (!shared.empty())
    table.foot.push_back(fmt::format("Overloads share the rows of {}", fmt::join(shared, ", ")));
  if (table.rows == changes.size()) return;
  const auto real = std::ranges::count(changes.subspan(table.rows), true, &Change::is_beyond_noise);
  table.foot.push_back(
      fmt::format("{} left out{}; --percent-limit 0 shows all",
                  profile::counted(changes.size() - table.rows, "row"),
                  comparison.knows_noise() ? fmt::format(", {} beyond noise", real) : ""));
}

bool passes_gate(Comparison& comparison, double most_points, const Log& log) {
  // Shares are rounded, and a growth of exactly the limit must pass.
  constexpr double kRounding = 1e-9;
  bool passes = true;
  for (const Change& change : comparison.changes()) {
    const auto& [before, after] = change.percents;
    if (after - before <= most_points + kRounding || !change.share_is_beyond_noise.value_or(true))
      continue;
    log.say("{} grew from {:.2f}% to {:.2f}%, by more than {} points",
            comparison.labels().name(change.key, kAnyRoom), before, after, most_points);
    passes = false;
  }
  return passes;
}

}  // namespace

bool print_diff(DiffSide before, DiffSide after, DiffOptions diff, TableOptions options,
                Printer& printer, const Log& log) {
  check_comparable(before.profile, after.profile, diff, log);
  Comparison comparison({before, after}, diff.absolute, options.ranking == Ranking::kTotal);
  std::vector<Change>& changes = comparison.changes();
  const RowLabels& labels = comparison.labels();

  Table table{.view = "diff"};
  table.describe(before.profile, comparison.whole(kBefore), "before");
  table.describe(after.profile, comparison.whole(kAfter), "after");
  if (!comparison.knows_noise())
    table.head.emplace_back("The weights do not count samples, so their noise is not known");
  if (const std::string warning = profile::overlap_warning(comparison.overlap());
      !warning.empty()) {
    log.say("{}", warning);
    if (!printer.on_terminal()) table.head.push_back(warning);
  }

  const auto size_of = [](const Change& change) { return std::abs(change.size); };
  table.rows = rank(changes, printer.limits_for(table, options.limits), size_of,
                    [&](const Change& a, const Change& b) {
                      if (size_of(a) != size_of(b)) return size_of(a) > size_of(b);
                      return a.size != b.size ? a.size > b.size : labels.comes_before(a.key, b.key);
                    });
  add_diff_foot(table, comparison);
  add_change_columns(table, changes, diff.absolute, {before.profile.unit, after.profile.unit});
  if (comparison.knows_noise()) {
    table.columns.push_back({"Noise", Column::kText, [&](size_t row, size_t) {
                               return changes[row].is_beyond_noise.value_or(false) ? "beyond"
                                                                                   : "within";
                             }});
  }
  labels.add_columns(table, [&](size_t row) { return changes[row].key; });
  table.heat = [&](size_t row) {
    const Change& change = changes[row];
    if (!change.is_beyond_noise.value_or(heat_of(size_of(change)) != Heat::kPlain))
      return Heat::kPlain;
    return change.size > 0 ? Heat::kRed : Heat::kGreen;
  };
  table.json = [&](size_t row, JsonMembers& json) {
    add_change_members(json, changes[row], comparison);
  };
  printer.print(table);
  return !diff.fail_above || passes_gate(comparison, *diff.fail_above, log);
}

}  // namespace perfpipe::tables
