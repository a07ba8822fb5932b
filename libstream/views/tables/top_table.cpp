#include "views/tables/top_table.h"

#include "profile/wording.h"
#include "views/tables/ranking.h"

namespace perfpipe::tables {

void TopTable::add(const profile::Profile& profile) {
  sums_.add(profile.stacks, labels_);
  summary_.add_sums(profile);
}

void TopTable::print(Printer& printer, std::string_view title, JsonMembers members) const {
  using Row = const RowSums::Row*;
  const profile::Weight whole = summary_.stacks.total();
  Table table{.view = "top", .common = std::move(members)};
  if (!title.empty()) table.head.emplace_back(title);
  table.describe(summary_, whole);

  const bool by_total = options_.ranking == Ranking::kTotal;
  const auto ranked = [by_total](Row row) { return by_total ? row->total : row->self; };
  const auto percent = [&](Row row) { return ranked(row).weight.percent_of(whole); };
  std::vector<Row> rows;
  for (const RowSums::Row& row : sums_.rows()) {
    if (options_.ranking != Ranking::kSelfAlone || !row.self.weight.is_zero()) rows.push_back(&row);
  }
  table.rows = rank(rows, printer.limits_for(table, options_.limits), percent, [&](Row a, Row b) {
    if (ranked(a).weight != ranked(b).weight) return ranked(a).weight > ranked(b).weight;
    if (a->total.weight != b->total.weight) return a->total.weight > b->total.weight;
    if (a->self.weight != b->self.weight) return a->self.weight > b->self.weight;
    return labels_.comes_before(a->key, b->key);
  });
  if (table.rows < rows.size()) {
    profile::Weight rest;
    for (const Row row : std::span(rows).subspan(table.rows)) rest += row->self.weight;
    table.foot.push_back(fmt::format("{} left out, with {} of Self; --percent-limit 0 shows all",
                                     profile::counted(rows.size() - table.rows, "row"),
                                     profile::share_text(rest.percent_of(whole))));
  }

  table.add_percent_column("Self",
                           [&](size_t row) { return rows[row]->self.weight.percent_of(whole); });
  if (options_.ranking != Ranking::kSelfAlone) {
    table.add_percent_column("Total",
                             [&](size_t row) { return rows[row]->total.weight.percent_of(whole); });
  }
  table.add_amount_columns(
      summary_.unit, [&](size_t row) { return ranked(rows[row]).weight; },
      [&](size_t row) { return ranked(rows[row]).samples; });
  labels_.add_columns(table, [&](size_t row) { return rows[row]->key; });
  table.heat = [&](size_t row) { return heat_of(percent(rows[row])); };
  table.json = [&](size_t row, JsonMembers& json) {
    labels_.add_members(json, rows[row]->key);
    add_shares(json, rows[row]->self, rows[row]->total, whole, summary_.unit);
  };
  printer.print(table);
}

}  // namespace perfpipe::tables
