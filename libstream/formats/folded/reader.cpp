#include "formats/folded/reader.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "formats/folded/line.h"
#include "io/line_reader.h"

namespace perfpipe::folded {
namespace {

constexpr size_t kMostBadLinesAtStart = 100;
constexpr size_t kMaxQuoteSize = 40;

// A thread's name may start with '#' too, but then frames and a weight follow.
bool is_comment(std::string_view line, bool has_weight) {
  if (!line.starts_with('#')) return false;
  return !has_weight || (line.starts_with("# ") && line.find(';') == line.npos);
}

void split_names(std::string_view stack, std::vector<std::string_view>& names) {
  names.clear();
  for (size_t end = stack.find(';'); end != stack.npos; end = stack.find(';')) {
    names.push_back(stack.substr(0, end));
    stack.remove_prefix(end + 1);
  }
  names.push_back(stack);
}

std::string why_no_weight(const SplitLine& line) {
  if (line.last_word.empty()) return "expected a stack, a space and a weight";
  return fmt::format("'{}' is not a weight such as 42 or 0.5",
                     line.last_word.substr(0, kMaxQuoteSize));
}

// Holds bad lines back until something shows that the input is folded text at all.
class BadLines {
 public:
  BadLines(const io::Input& input, const DamageHandler& on_damage)
      : input_(input), on_damage_(on_damage) {}

  void add(u64 line, const std::string& cause) {
    held_.push_back({input_.name(), Damage::Unit::kLine, line, cause});
    if (is_folded_) note_folded();
    if (held_.size() > kMostBadLinesAtStart) refuse_if_any_held();
  }

  void note_folded() {
    is_folded_ = true;
    for (const Damage& damage : held_) on_damage_(damage);
    held_.clear();
  }

  void refuse_if_any_held() const {
    if (held_.empty()) return;
    throw Error(
        "{} is text, but not folded stacks such as `main;work 42` (line {}: {}); "
        "make them with: pcap-rec -- COMMAND | psym | pfold",
        input_.name(), held_[0].position, held_[0].cause);
  }

 private:
  const io::Input& input_;
  const DamageHandler& on_damage_;
  std::vector<Damage> held_;
  bool is_folded_ = false;
};

// A name may end in a number, so one line cannot show that there are two columns. Lines are held
// back for as long as all could have two and no stack recurs, as none does in a difference.
class Columns {
 public:
  explicit Columns(const LineHandler& on_line) : on_line_(on_line) {}

  bool may_be_two() const { return !is_one_ && has_narrow_gap_; }

  // After several lines of two columns, an unfinished one must not turn their numbers into names.
  bool is_cut(const SplitLine& last) const {
    return may_be_two() && held_.size() > 1 && !SplitLine(last.stack).weight;
  }

  void add(const SplitLine& line) {
    if (!is_one_ && hold(line)) return;
    release_as_one();
    pass_on(line.stack, line.weight.value_or(profile::Weight()));
  }

  void release_as_one() {
    if (std::exchange(is_one_, true)) return;
    for (const Held& line : held_) pass_on(line.all_but_last, line.last);
    held_ = {};
  }

  void release_as_two(const PairHandler& on_pair) {
    for (const Held& line : held_) {
      const SplitLine rest(line.all_but_last);
      split_names(rest.stack, names_);
      on_pair({names_, rest.weight.value_or(profile::Weight())}, {names_, line.last});
    }
  }

 private:
  struct Held {
    Bytes all_but_last;
    profile::Weight last;
  };

  bool hold(const SplitLine& line) {
    const SplitLine rest(line.stack);
    if (!rest.weight || rest.stack.empty()) return false;
    const Bytes copy = arena_.copy(line.stack);
    if (!stacks_.insert(copy.substr(0, rest.stack.size())).second) return false;
    held_.push_back({copy, line.weight.value_or(profile::Weight())});
    has_narrow_gap_ |= line.gap != kWideGap || rest.gap == kWideGap;
    return true;
  }

  void pass_on(Bytes stack, profile::Weight weight) {
    split_names(stack, names_);
    on_line_({names_, weight});
  }

  const LineHandler& on_line_;
  Arena arena_;
  std::vector<Held> held_;
  HashSet<Bytes, BytesHash> stacks_;
  std::vector<std::string_view> names_;
  bool is_one_ = false;
  bool has_narrow_gap_ = false;
};

}  // namespace

bool starts_with_folded_line(Bytes start) {
  const std::string_view line = trimmed(take_until(start, '\n'));
  return SplitLine(line).weight || damaged_places_in(line);
}

void read_folded(io::Input& input, const LineHandler& on_line, const DamageHandler& on_damage,
                 const PairHandler& on_pair) {
  input.begin_text();
  io::LineReader lines(input);
  BadLines bad_lines(input, on_damage);
  Columns columns(on_line);
  try {
    for (u64 start = input.offset(); const auto next = lines.next(); start = input.offset()) {
      const bool has_ending = input.offset() - start > next->size();
      const std::string_view text = without_final_blanks(*next);
      const SplitLine line(text);
      if (is_comment(text, line.weight.has_value())) {
        if (const std::optional<u64> places = damaged_places_in(text)) {
          on_damage({input.name(), Damage::Unit::kLine, lines.line_number(),
                     "it was folded from a damaged input, and is incomplete", *places - 1});
        }
      } else if (line.weight && !has_ending && columns.is_cut(line)) {
        bad_lines.add(lines.line_number(), "the text ends before the second weight");
      } else if (line.weight) {
        bad_lines.note_folded();
        columns.add(line);
      } else if (!text.empty()) {
        if (lines.line_number() == 1 && text.find(';') != text.npos) bad_lines.note_folded();
        bad_lines.add(lines.line_number(), why_no_weight(line));
      }
    }
  } catch (const Malformed& fault) {
    bad_lines.add(lines.line_number(), fault.what());
  }
  bad_lines.refuse_if_any_held();

  if (!columns.may_be_two()) return columns.release_as_one();
  if (on_pair) return columns.release_as_two(on_pair);
  throw Error(
      "{} has two weights on each line, as difffolded.pl writes a difference; give it alone to "
      "pflame, or put two spaces before each weight if its names end in numbers",
      input.name());
}

}  // namespace perfpipe::folded
