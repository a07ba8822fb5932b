#include "views/tables/printer.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "profile/short_names.h"

namespace perfpipe::tables {
namespace {

using profile::cells_of;

constexpr size_t kGutter = 2;
constexpr size_t kHeadingRow = ~size_t{0};

struct Placed {
  const Column* column;
  size_t width;
  size_t room = kAnyRoom;
};
using Layout = std::vector<Placed>;

Layout natural_layout(const Table& table, size_t rows_to_measure) {
  Layout layout;
  for (const Column& column : table.columns) {
    // The first heading follows a "#".
    size_t width = std::max(column.least_width, column.heading.size() + (layout.empty() ? 2 : 0));
    for (size_t row = 0; row < rows_to_measure; ++row) {
      width = std::max(width, cells_of(column.text(row, kAnyRoom)));
    }
    layout.push_back({&column, width});
  }
  return layout;
}

// Names share the room that the other columns leave. Extra columns give way if that is too little.
Layout fitted_layout(const Table& table, size_t screen_width) {
  constexpr size_t kLeastExtraName = 12;
  Layout layout = natural_layout(table, table.rows);
  for (Placed& placed : layout) {
    if (placed.column->kind != Column::kName || !placed.column->is_extra) continue;
    placed.room = placed.width =
        std::min(placed.width, std::max(kLeastExtraName, screen_width / 5));
  }
  const auto is_flexible = [](const Placed& placed) {
    return placed.column->kind == Column::kName && !placed.column->is_extra;
  };
  while (true) {
    std::vector<size_t> wants;
    size_t fixed = kGutter * (layout.size() - 1);
    size_t fair = 0;
    for (const Placed& placed : layout) {
      if (is_flexible(placed)) {
        wants.push_back(placed.width);
        fair += std::min(placed.width, placed.column->fair_width);
      } else {
        fixed += placed.width;
      }
    }
    const auto extra = std::find_if(layout.rbegin(), layout.rend(),
                                    [](const Placed& placed) { return placed.column->is_extra; });
    if (fixed + fair > screen_width && extra != layout.rend()) {
      layout.erase(std::next(extra).base());
      continue;
    }
    const std::vector<size_t> parts =
        share_out(wants, screen_width - std::min(fixed, screen_width));
    auto part = parts.begin();
    for (Placed& placed : layout) {
      if (is_flexible(placed)) placed.room = placed.width = *part++;
    }
    return layout;
  }
}

// With `has_tab`, a tab sets off the extra columns, so that `cut -f1` drops them.
void format_row(const Layout& layout, size_t row, bool has_tab, std::string& line) {
  constexpr size_t kTabStop = 8;
  line.clear();
  size_t reached = 0;
  size_t start = 0;
  for (const Placed& placed : layout) {
    const Column& column = *placed.column;
    const std::string text = row == kHeadingRow ? column.heading : column.text(row, placed.room);
    if (column.is_extra && std::exchange(has_tab, false)) {
      line += '\t';
      reached += kTabStop - reached % kTabStop;
      start += (kTabStop - start % kTabStop) % kTabStop;
    }
    const size_t cells = cells_of(text);
    const size_t slack =
        column.kind == Column::kNumber ? placed.width - std::min(cells, placed.width) : 0;
    if (!text.empty()) {
      const size_t least = line.empty() || line.back() == '\t' ? 0 : kGutter;
      const size_t spaces = std::max(start + slack, reached + least) - reached;
      line.append(spaces, ' ').append(text);
      reached += spaces + cells;
    }
    start += placed.width + kGutter;
  }
  if (row == kHeadingRow) line[0] = '#';
}

std::vector<std::string> wrapped_comments(const std::vector<std::string>& comments, size_t width) {
  std::vector<std::string> lines;
  for (std::string_view rest : comments) {
    while (!rest.empty()) {
      std::string_view part = profile::start_that_fits(rest, std::max<size_t>(width, 8) - 2);
      if (part.size() < rest.size()) part = part.substr(0, rest.rfind(' ', part.size()));
      lines.push_back("# " + std::string(part));
      rest.remove_prefix(std::min(rest.find_first_not_of(' ', part.size()), rest.size()));
    }
  }
  return lines;
}

}  // namespace

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Printer::Screen Printer::screen() const {
  winsize size{};
  if (ioctl(output_.fd().get(), TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
    return {};
  return {size.ws_col, size.ws_row};
}

Limits Printer::limits_for(const Table& table, Limits given) const {
  constexpr double kLeastVisible = 0.005;
  // The headings, two lines on what is left out, and the line that the cursor ends on.
  constexpr size_t kOtherLines = 4;
  if (!on_terminal() || (given.is_given() && !in_place_)) return given;
  const Screen size = screen();
  const size_t taken = kOtherLines + wrapped_comments(table.head, size.width).size() +
                       wrapped_comments(table.foot, size.width).size();
  const size_t room = std::max(size.height, taken + 1) - taken;
  return {given.percent.value_or(kLeastVisible), std::min(given.rows.value_or(room), room)};
}

void Printer::print(const Table& table) {
  if (as_json_) return print_json(table);
  if (std::exchange(has_printed_, true) && !in_place_) output_.put('\n');
  on_terminal() ? print_on_terminal(table) : print_for_pipe(table);
}

void Printer::print_json(const Table& table) {
  for (size_t row = 0; row < table.rows; ++row) {
    JsonMembers members;
    table.json(row, members);
    output_.print("{{\"type\":\"row\",\"view\":\"{}\"{}{}}}\n", table.view, members.text(),
                  table.common.text());
  }
  for (const std::string& line : table.foot) log_.say("{}", line);
}

void Printer::print_for_pipe(const Table& table) {
  // Neither one long name nor a million rows should cost the others: a wide cell pushes the rest of
  // its own row along.
  constexpr size_t kMostPadding = 60;
  constexpr size_t kMostMeasuredRows = 1000;
  Layout layout = natural_layout(table, std::min(table.rows, kMostMeasuredRows));
  std::stable_partition(layout.begin(), layout.end(),
                        [](const Placed& placed) { return !placed.column->is_extra; });
  for (Placed& placed : layout) placed.width = std::min(placed.width, kMostPadding);

  for (const std::string& comment : table.head) output_.print("# {}\n", comment);
  std::string line;
  for (size_t row = 0; row < table.rows; ++row) {
    if (row == 0) {
      format_row(layout, kHeadingRow, true, line);
      output_.write(line += '\n');
    }
    format_row(layout, row, true, line);
    output_.write(line += '\n');
  }
  for (const std::string& comment : table.foot) output_.print("# {}\n", comment);
}

void Printer::print_on_terminal(const Table& table) {
  const Screen size = printed_on_ = screen();
  const bool has_colour = wants_colour();
  size_t lines_left = in_place_ ? size.height - 1 : ~size_t{0};
  const auto put_line = [&](std::string_view line, Heat heat) {
    if (lines_left == 0) return;
    --lines_left;
    if (in_place_) output_.write("\x1b[2K");
    line = profile::start_that_fits(line, size.width);
    if (!has_colour || heat == Heat::kPlain) return output_.print("{}\n", line);
    output_.print("\x1b[{}m{}\x1b[m\n", heat == Heat::kRed ? 31 : 32, line);
  };

  if (in_place_) output_.write("\x1b[H");
  for (const std::string& line : wrapped_comments(table.head, size.width))
    put_line(line, Heat::kPlain);
  if (table.rows != 0) {
    const Layout layout = fitted_layout(table, size.width);
    std::string line;
    format_row(layout, kHeadingRow, false, line);
    put_line(line, Heat::kPlain);
    for (size_t row = 0; row < table.rows; ++row) {
      format_row(layout, row, false, line);
      put_line(line, table.heat(row));
    }
  }
  for (const std::string& line : wrapped_comments(table.foot, size.width))
    put_line(line, Heat::kPlain);
  if (in_place_) output_.write("\x1b[J");
}

}  // namespace perfpipe::tables
