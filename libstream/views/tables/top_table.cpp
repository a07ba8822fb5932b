#include "views/tables/top_table.h"

#include "profile/wording.h"
#include "views/tables/ranking.h"

namespace perfpipe::tables {
namespace {

// Most rows of a long table weigh the same. This holds what orders them, so that a comparison
// seldom has to fetch their names.
struct Ranked {
  profile::Weight first;
  profile::Weight second;
  std::array<u64, 2> prefix;
  const RowSums::Row* sums;
};

}  // namespace

void TopTable::add(const profile::Profile& profile) {
  sums_.add(profile.stacks, labels_);
  summary_.add_sums(profile);
}

void TopTable::print(Printer& printer, std::string_view title, JsonMembers members) const {
  const profile::Weight whole = summary_.stacks.total();
  Table table{.view = "top", .common = std::move(members)};
  if (!title.empty()) table.head.emplace_back(title);
  table.describe(summary_, whole);

  const bool by_total = options_.ranking == Ranking::kTotal;
  if (summary_.has_waits && !by_total && printer.on_terminal()) {
    table.foot.emplace_back("To see where it waited: --callers '[blocked]', or --children");
  }
  const auto percent = [&](const Ranked& row) { return row.first.percent_of(whole); };
  std::vector<Ranked> rows;
  rows.reserve(sums_.rows().size());
  for (const RowSums::Row& row : sums_.rows()) {
    if (options_.ranking == Ranking::kSelfAlone && row.self.weight.is_zero()) continue;
    rows.push_back({row.self.weight, row.total.weight, labels_.prefix(row.key), &row});
    if (by_total) std::swap(rows.back().first, rows.back().second);
  }
  table.rows = rank(rows, printer.limits_for(table, options_.limits), percent,
                    [&](const Ranked& a, const Ranked& b) {
                      if (a.first != b.first) return a.first > b.first;
                      if (a.second != b.second) return a.second > b.second;
                      return a.prefix != b.prefix ? a.prefix < b.prefix
                                                  : labels_.comes_before(a.sums->key, b.sums->key);
                    });
  if (table.rows < rows.size()) {
    profile::Weight rest;
    for (const Ranked& row : std::span(rows).subspan(table.rows)) rest += row.sums->self.weight;
    table.foot.push_back(fmt::format("{} left out, with {} of Self; --percent-limit 0 shows all",
                                     profile::counted(rows.size() - table.rows, "row"),
                                     profile::share_text(rest.percent_of(whole))));
  }

  table.add_percent_column(
      "Self", [&](size_t row) { return rows[row].sums->self.weight.percent_of(whole); });
  if (options_.ranking != Ranking::kSelfAlone) {
    table.add_percent_column(
        "Total", [&](size_t row) { return rows[row].sums->total.weight.percent_of(whole); });
  }
  table.add_amount_columns(
      summary_.unit, [&](size_t row) { return rows[row].first; },
      [&](size_t row) {
        return (by_total ? rows[row].sums->total : rows[row].sums->self).samples;
      });
  labels_.add_columns(table, [&](size_t row) { return rows[row].sums->key; });
  table.heat = [&](size_t row) { return heat_of(percent(rows[row])); };
  table.json = [&](size_t row, JsonMembers& json) {
    labels_.add_members(json, rows[row].sums->key);
    add_shares(json, rows[row].sums->self, rows[row].sums->total, whole, summary_.unit);
  };
  printer.print(table);
}

}  // namespace perfpipe::tables
