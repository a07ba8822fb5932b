#include "formats/folded/writer.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

#include "base/text.h"
#include "formats/folded/line.h"
#include "profile/names.h"

namespace perfpipe::folded {
namespace {

bool all_end_in_numbers(const profile::Interner& names, const profile::StackTable& stacks) {
  for (u32 row = 0; row < stacks.size(); ++row) {
    if (!SplitLine(without_final_blanks(names[stacks.stack(row).back()])).weight) return false;
  }
  return true;
}

// A line is a sequence of words: each name with its semicolon, and the last with its weight. Words
// are ranked by their text, so that comparing lines takes only comparing numbers.
class Words {
 public:
  Words(const profile::Interner& names, const profile::StackTable& stacks) {
    std::string text;
    for (u32 label = 0; label < names.size(); ++label)
      texts_.intern(text.assign(names[label]) += ';');
    const std::string_view gap = all_end_in_numbers(names, stacks) ? kWideGap : " ";
    last_.reserve(stacks.size());
    for (u32 row = 0; row < stacks.size(); ++row) {
      text.assign(names[stacks.stack(row).back()]).append(gap).append(stacks.weight(row).text());
      last_.push_back(texts_.intern(text));
    }
    std::vector<u32> in_order(texts_.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    std::ranges::sort(in_order, {}, [this](u32 word) { return texts_[word]; });
    ranks_.resize(in_order.size());
    for (u32 rank = 0; rank < in_order.size(); ++rank) ranks_[in_order[rank]] = rank;
  }

  // `rest` is the row's stack, from the name in question on.
  Bytes text(u32 row, profile::Stack rest) const { return texts_[word(row, rest)]; }
  u32 rank(u32 row, profile::Stack rest) const { return ranks_[word(row, rest)]; }

 private:
  u32 word(u32 row, profile::Stack rest) const {
    return rest.size() > 1 ? rest.front() : last_[row];
  }

  profile::Interner texts_;
  std::vector<u32> last_;  // by row
  std::vector<u32> ranks_;
};

struct Line {
  profile::Stack rest;  // the labels that have not been compared yet
  u32 row;
  u32 rank;  // of the first of them
};

// Lines are sorted by the first word, then each run that shares it by the second, and so on. Deep
// stacks share long prefixes, which a sort of whole lines would compare again and again.
std::vector<Line> sorted_lines(const Words& words, const profile::StackTable& stacks) {
  std::vector<Line> lines(stacks.size());
  for (u32 row = 0; row < stacks.size(); ++row) lines[row] = {stacks.stack(row), row, 0};

  std::vector<std::span<Line>> unsorted = {lines};
  while (!unsorted.empty()) {
    const std::span<Line> run = unsorted.back();
    unsorted.pop_back();
    for (Line& line : run) {
      line.rank = words.rank(line.row, line.rest);
      line.rest = line.rest.subspan(1);
    }
    boost::sort::pdqsort_branchless(run.begin(), run.end(),
                                    [](const Line& a, const Line& b) { return a.rank < b.rank; });
    for (auto first = run.begin(), end = first; first != run.end(); first = end) {
      end = std::find_if(first, run.end(),
                         [&](const Line& line) { return line.rank != first->rank; });
      if (end - first > 1 && !first->rest.empty()) unsorted.emplace_back(first, end);
    }
  }
  return lines;
}

}  // namespace

u32 Writer::of_frame(const Frame& frame) {
  return of_name(profile::frame_name(frame).append(
      annotate_ ? profile::mark_of(profile::kind_of(frame)) : ""));
}

u32 Writer::of_name(std::string_view name) {
  std::string text(name);
  for (char& c : text) {
    if (c == ';') c = ':';
    if (c == '\n' || c == '\r') c = ' ';
  }
  return names_.intern(output_.is_terminal() ? printable(text) : text);
}

void Writer::write(const profile::StackTable& stacks, const Losses& losses) const {
  constexpr size_t kLookAhead = 8;
  if (losses.damaged_places != 0) output_.print("{}\n", damage_comment(losses.damaged_places));
  const Words words(names_, stacks);
  const std::vector<Line> lines = sorted_lines(words, stacks);
  // A line starts much as the one before it does, so that part of the text is kept.
  std::string text;
  std::vector<size_t> starts = {0};  // of each word in it
  profile::Stack previous;
  for (size_t number = 0; number < lines.size(); ++number) {
    __builtin_prefetch(lines[std::min(number + kLookAhead, lines.size() - 1)].rest.data());
    const u32 row = lines[number].row;
    const profile::Stack stack = stacks.stack(row);
    const profile::Stack callers = stack.first(stack.size() - 1);
    const size_t shared = std::ranges::mismatch(callers, previous).in1 - callers.begin();
    starts.resize(shared + 1);
    text.resize(starts.back());
    for (profile::Stack rest = stack.subspan(shared); !rest.empty(); rest = rest.subspan(1)) {
      starts.push_back((text += words.text(row, rest)).size());
    }
    output_.write(text += '\n');
    previous = callers;
  }
}

}  // namespace perfpipe::folded
