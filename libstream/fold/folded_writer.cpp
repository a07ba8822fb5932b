#include "fold/folded_writer.h"

#include <algorithm>

#include "base/text.h"
#include "fold/names.h"

namespace perfpipe::fold {
namespace {

struct Line {
  Stack rest;  // the labels that have not been compared yet
  u32 row;
  u32 label;  // a copy of the first of them, which spares each comparison a cache miss

  bool goes_on() const { return rest.size() > 1; }
  bool goes_on_like(const Line& other) const {
    return label == other.label && goes_on() && other.goes_on();
  }
};

// Orders lines as their text would be, by one name and what follows it.
class NameOrder {
 public:
  NameOrder(const Interner& names, const StackTable& stacks) : names_(names), stacks_(stacks) {}

  bool operator()(const Line& a, const Line& b) const {
    if (a.goes_on_like(b)) return false;
    const Bytes name_a = names_[a.label];
    const Bytes name_b = names_[b.label];
    const size_t common = std::min(name_a.size(), name_b.size());
    if (const int order = std::memcmp(name_a.data(), name_b.data(), common)) return order < 0;
    const u8 next_a = byte_at(a, common);
    const u8 next_b = byte_at(b, common);
    return next_a != next_b ? next_a < next_b : text_of(a) < text_of(b);
  }

 private:
  // A byte of the name, or the separator after it.
  u8 byte_at(const Line& line, size_t offset) const {
    const Bytes name = names_[line.label];
    if (offset < name.size()) return name[offset];
    return line.goes_on() ? ';' : ' ';
  }

  std::string text_of(const Line& line) const {
    const std::string name(names_[line.label]);
    return line.goes_on() ? name + ';' : name + ' ' + stacks_.weight(line.row).text();
  }

  const Interner& names_;
  const StackTable& stacks_;
};

// Sorts by the first name, then each run of lines that share it by the second, and so on.
std::vector<Line> sorted_lines(const Interner& names, const StackTable& stacks) {
  std::vector<Line> lines(stacks.size());
  for (u32 row = 0; row < stacks.size(); ++row) lines[row] = {stacks.stack(row), row, 0};

  const NameOrder order(names, stacks);
  std::vector<std::span<Line>> unsorted = {lines};
  while (!unsorted.empty()) {
    const std::span<Line> run = unsorted.back();
    unsorted.pop_back();
    for (Line& line : run) line.label = line.rest.front();
    if (!std::is_sorted(run.begin(), run.end(), order)) std::sort(run.begin(), run.end(), order);

    for (auto first = run.begin(), end = first; first != run.end(); first = end) {
      end = std::find_if_not(first + 1, run.end(),
                             [&](const Line& line) { return line.goes_on_like(*first); });
      if (end - first == 1) continue;
      for (Line& line : unsorted.emplace_back(first, end)) line.rest = line.rest.subspan(1);
    }
  }
  return lines;
}

}  // namespace

u32 FoldedWriter::of_frame(const Frame& frame) {
  return of_name(frame_name(frame).append(annotate_ ? mark_of(kind_of(frame)) : ""));
}

u32 FoldedWriter::of_name(std::string_view name) {
  std::string text(name);
  for (char& c : text) {
    if (c == ';') c = ':';
    if (c == '\n' || c == '\r') c = ' ';
  }
  return names_.intern(output_.is_terminal() ? printable(text) : text);
}

void FoldedWriter::write(const StackTable& stacks) const {
  constexpr size_t kLookAhead = 8;
  const std::vector<Line> lines = sorted_lines(names_, stacks);
  for (size_t number = 0; number < lines.size(); ++number) {
    __builtin_prefetch(lines[std::min(number + kLookAhead, lines.size() - 1)].rest.data());
    const Stack stack = stacks.stack(lines[number].row);
    const Weight weight = stacks.weight(lines[number].row);
    for (const u32& label : stack) {
      output_.write(names_[label]);
      output_.put(&label == &stack.back() ? ' ' : ';');
    }
    output_.commit(weight.write(output_.reserve(Weight::kMaxTextSize)));
    output_.put('\n');
  }
}

}  // namespace perfpipe::fold
