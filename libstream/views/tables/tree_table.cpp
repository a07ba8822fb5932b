#include "views/tables/tree_table.h"

#include <algorithm>

#include "profile/wording.h"

namespace perfpipe::tables {
namespace {

using TreeLines = std::vector<CallTree::Line>;

// The result is by place, and empty if the pattern selects no function.
std::vector<bool> roots_of(const profile::Pattern& pattern, const RowLabels& labels,
                           const Log& log) {
  const std::vector<u32> selected = select(pattern, labels.functions().all(), log);
  if (selected.empty()) return {};
  std::vector<bool> is_root(labels.place_count());
  for (u32 place = 0; place < is_root.size(); ++place) {
    is_root[place] = std::ranges::binary_search(selected, labels.function_at(place));
  }
  return is_root;
}

// A deep tree must leave room for its names. So it takes smaller steps, and where those are still
// too many, a line starts with its depth.
std::string indentation(u32 depth, u32 deepest, size_t room) {
  constexpr size_t kRoomInPipe = 400;
  constexpr size_t kDepthCells = 4;
  const size_t most = (room == kAnyRoom ? kRoomInPipe : room) / 2;
  const size_t step = room == kAnyRoom || size_t{2} * deepest <= most ? 2 : 1;
  if (step * depth <= most) return std::string(step * depth, ' ');
  return fmt::format("{:>{}} ", fmt::format("({})", depth), std::max(most, kDepthCells));
}

void add_tree_columns(Table& table, const TreeLines& lines, const RowLabels& labels) {
  const size_t first = table.columns.size();
  labels.add_columns(table, [&lines](size_t row) { return lines[row].key; });
  u32 deepest = 0;
  for (const CallTree::Line& line : lines) deepest = std::max(deepest, line.depth);
  for (Column& column : std::span(table.columns).subspan(first)) {
    const bool is_tree = column.heading == "Symbol";
    if (is_tree) column.fair_width += deepest;
    column.text = [&lines, is_tree, deepest, plain = column.text](size_t row, size_t room) {
      const CallTree::Line& line = lines[row];
      if (!is_tree) return line.others != 0 ? "" : plain(row, room);
      const std::string indent = indentation(line.depth, deepest, room);
      if (line.others != 0) return fmt::format("{}({} more)", indent, line.others);
      return indent + plain(row, room == kAnyRoom ? room : room - std::min(room, indent.size()));
    };
  }
}

}  // namespace

void print_tree(const profile::Profile& profile, const RowLabels& labels,
                const TreeRequest& request, Limits limits, Printer& printer, const Log& log) {
  std::vector<bool> is_root;
  if (request.roots && (is_root = roots_of(*request.roots, labels, log)).empty()) return;
  TreeLines lines = CallTree(profile.stacks, labels, request.direction,
                             request.roots ? &is_root : nullptr, limits)
                        .lines();
  if (request.roots && lines.empty())
    log.say("'{}' is in none of the chosen samples", request.roots->text());

  const profile::Weight whole = profile.stacks.total();
  const bool goes_up = request.direction == CallTree::Direction::kToCallers;
  Table table{.view = goes_up ? "callers" : request.roots ? "callees" : "tree"};
  table.describe(profile, whole);
  // One stack may pass through several of the chosen functions, so their sum would mean nothing.
  if (request.roots && !lines.empty() && lines.back().depth == 0 && lines.back().others != 0) {
    table.foot.push_back(fmt::format("{} left out; --percent-limit 0 shows all",
                                     profile::counted(lines.back().others, "smaller tree")));
    lines.pop_back();
  }

  table.rows = lines.size();
  table.add_percent_column("Self",
                           [&](size_t row) { return lines[row].self.weight.percent_of(whole); });
  table.add_percent_column("Total",
                           [&](size_t row) { return lines[row].total.weight.percent_of(whole); });
  table.add_amount_columns(
      profile.unit, [&](size_t row) { return lines[row].total.weight; },
      [&](size_t row) { return lines[row].total.samples; });
  add_tree_columns(table, lines, labels);
  table.heat = [&](size_t row) { return heat_of(lines[row].self.weight.percent_of(whole)); };
  table.json = [&](size_t row, JsonMembers& json) {
    const CallTree::Line& line = lines[row];
    json.add_count("depth", line.depth);
    line.others != 0 ? json.add_count("others", line.others) : labels.add_members(json, line.key);
    add_shares(json, line.self, line.total, whole, profile.unit);
  };
  printer.print(table);
}

}  // namespace perfpipe::tables
