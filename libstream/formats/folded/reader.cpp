#include "formats/folded/reader.h"

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "io/line_reader.h"

namespace perfpipe::folded {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr size_t kMostBadLinesAtStart = 100;
constexpr size_t kMaxQuoteSize = 40;

std::string_view without_final_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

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

// The weight is the last word, so names may hold blanks and end in digits.
struct SplitLine {
  std::string_view stack;
  std::string_view last_word;  // empty if there is only one
  std::optional<profile::Weight> weight;

  explicit SplitLine(std::string_view line) {
    const size_t blank = line.find_last_of(kBlanks);
    if (blank == line.npos) return;
    stack = without_final_blanks(line.substr(0, blank));
    last_word = line.substr(blank + 1);
    weight = profile::Weight::parse(last_word);
  }

  std::string why_no_weight() const {
    if (last_word.empty()) return "expected a stack, a space and a weight";
    return fmt::format("'{}' is not a weight such as 42 or 0.5",
                       last_word.substr(0, kMaxQuoteSize));
  }
};

// Holds bad lines back until something shows that the input is folded text at all.
class BadLines {
 public:
  BadLines(const io::Input& input, const std::function<void(const Damage&)>& on_damage)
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
  const std::function<void(const Damage&)>& on_damage_;
  std::vector<Damage> held_;
  bool is_folded_ = false;
};

}  // namespace

bool starts_with_folded_line(Bytes start) {
  return SplitLine(trimmed(take_until(start, '\n'))).weight.has_value();
}

void read_folded(io::Input& input, const std::function<void(const profile::NamedStack&)>& on_line,
                 const std::function<void(const Damage&)>& on_damage) {
  input.begin_text();
  io::LineReader lines(input);
  BadLines bad_lines(input, on_damage);
  std::vector<std::string_view> names;
  try {
    while (const std::optional<std::string_view> next = lines.next()) {
      const std::string_view text = without_final_blanks(*next);
      const SplitLine line(text);
      if (text.empty() || is_comment(text, line.weight.has_value())) continue;
      if (line.weight) {
        bad_lines.note_folded();
        split_names(line.stack, names);
        on_line({names, *line.weight});
      } else {
        if (lines.line_number() == 1 && text.find(';') != text.npos) bad_lines.note_folded();
        bad_lines.add(lines.line_number(), line.why_no_weight());
      }
    }
  } catch (const Malformed& fault) {
    bad_lines.add(lines.line_number(), fault.what());
  }
  bad_lines.refuse_if_any_held();
}

}  // namespace perfpipe::folded
