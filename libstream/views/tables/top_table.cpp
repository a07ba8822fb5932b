#include "views/tables/top_table.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace perfpipe::tables {
namespace {

constexpr std::array<std::string_view, 4> kHeadings = {"Command", "Object", "Symbol", "Line"};
// One long name should not push every other row's last column off the screen.
constexpr size_t kMaxPadding = 60;

size_t index_of(SortKey key) { return static_cast<size_t>(key); }

SortKey key_named(std::string_view name) {
  if (name == "comm") return SortKey::kComm;
  if (name == "dso") return SortKey::kDso;
  if (name == "sym" || name == "symbol") return SortKey::kSym;
  if (name == "line" || name == "srcline") return SortKey::kLine;
  throw UsageError("--sort takes comm, dso, sym and line, not '{}'", name);
}

}  // namespace

SortKeys::SortKeys(std::string_view list) {
  do {
    const SortKey key = key_named(trimmed(take_until(list, ',')));
    if (!has(key)) keys_.push_back(key);
  } while (!list.empty());
}

bool SortKeys::has(SortKey key) const {
  return std::find(keys_.begin(), keys_.end(), key) != keys_.end();
}

u32 TopTable::of_frame(const Frame& frame) { return label(frame, profile::object_name(frame)); }

u32 TopTable::of_name(std::string_view name) {
  return label(profile::MarkedName::parse(name).frame(), name);
}

u32 TopTable::of_comm(std::string_view comm) { return texts_.intern(printable(comm)); }

u32 TopTable::label(const Frame& frame, std::string_view object) {
  // As in perf report, inlined code is part of the symbol that holds it, but has its own lines.
  const bool by_symbol = keys_.has(SortKey::kSym) && !keys_.has(SortKey::kLine);
  Entry entry{.cells = {}, .takes_self = !(frame.inlined && by_symbol)};
  const auto fill = [&](SortKey key, std::string_view text) {
    if (keys_.has(key)) entry.cells[index_of(key)] = texts_.intern(printable(text));
  };
  const std::string name = profile::frame_name(frame);
  fill(SortKey::kDso, object);
  fill(SortKey::kSym, frame.inlined ? name + " (inlined)" : name);
  fill(SortKey::kLine, frame.line == 0 ? name : fmt::format("{}:{}", frame.file, frame.line));
  saw_lines_ |= frame.line != 0;

  const u32 id = entry_ids_.intern(bytes_of(entry.cells.data(), entry.cells.size()));
  if (id == entries_.size()) entries_.push_back(entry);
  return id;
}

std::vector<TopTable::Row> TopTable::add_up(const profile::StackTable& stacks) const {
  std::vector<Row> rows;
  HashMap<u64, size_t> row_numbers;
  const auto row_of = [&](u32 comm, u32 entry) -> Row& {
    const auto [found, is_new] = row_numbers.try_emplace(u64{comm} << 32 | entry, rows.size());
    if (is_new) rows.push_back({.comm = comm, .entry = entry, .self = {}, .total = {}});
    return rows[found->second];
  };

  const bool by_comm = keys_.has(SortKey::kComm);
  for (u32 number = 0; number < stacks.size(); ++number) {
    const profile::Weight weight = stacks.weight(number);
    const u32 comm = by_comm ? stacks.stack(number).front() : 0;
    profile::Stack entries = stacks.stack(number).subspan(by_comm ? 1 : 0);
    if (entries.empty()) entries = {&unknown_, 1};
    for (const u32 entry : entries) {
      Row& row = row_of(comm, entry);
      if (std::exchange(row.counted_stack, number) != number) row.total += weight;
    }
    const auto owner = std::find_if(entries.rbegin(), entries.rend(),
                                    [&](u32 entry) { return entries_[entry].takes_self; });
    row_of(comm, owner == entries.rend() ? entries.back() : *owner).self += weight;
  }
  return rows;
}

std::string_view TopTable::cell(const Row& row, SortKey key) const {
  return texts_[key == SortKey::kComm ? row.comm : entries_[row.entry].cells[index_of(key)]];
}

bool TopTable::comes_before(const Row& a, const Row& b) const {
  if (a.self != b.self) return a.self > b.self;
  if (a.total != b.total) return a.total > b.total;
  for (const SortKey key : keys_.all()) {
    if (cell(a, key) != cell(b, key)) return cell(a, key) < cell(b, key);
  }
  return false;
}

void TopTable::write(const profile::Profile& profile, io::Output& output, const Log& log) const {
  std::vector<Row> rows = add_up(profile.stacks);
  if (rows.empty()) return;
  if (keys_.has(SortKey::kLine) && !saw_lines_) {
    log.say("no frame has a line, so functions stand in; use psym --lines, and compile with -g");
  }
  std::sort(rows.begin(), rows.end(), [&](auto& a, auto& b) { return comes_before(a, b); });

  std::array<size_t, kHeadings.size()> widths{};
  for (const SortKey key : keys_.all()) {
    if (key == keys_.all().back()) break;
    size_t width = kHeadings[index_of(key)].size();
    for (const Row& row : rows) width = std::max(width, cell(row, key).size());
    widths[index_of(key)] = std::min(width, kMaxPadding);
  }
  const auto end_line = [&](const auto& text_of) {
    for (const SortKey key : keys_.all())
      output.print("  {:{}}", text_of(key), widths[index_of(key)]);
    output.put('\n');
  };

  if (!profile.event.empty()) {
    output.print("# Samples: {} of {}\n", profile.samples - profile.filtered,
                 printable(profile.event));
  }
  output.write("#  Self    Total");
  end_line([](SortKey key) { return kHeadings[index_of(key)]; });
  const profile::Weight all = profile.stacks.total();
  for (const Row& row : rows) {
    output.print("{:6.2f}%  {:6.2f}%", row.self.percent_of(all), row.total.percent_of(all));
    end_line([&](SortKey key) { return cell(row, key); });
  }
}

}  // namespace perfpipe::tables
