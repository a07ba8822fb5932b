#include "formats/folded/line.h"

#include <fmt/core.h>

#include "base/text.h"

namespace perfpipe::folded {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kDamageLead = "# perfpipe: incomplete, as its input was damaged in ";

}  // namespace

std::string_view without_final_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

SplitLine::SplitLine(std::string_view line) {
  const size_t blank = line.find_last_of(kBlanks);
  if (blank == line.npos) return;
  stack = without_final_blanks(line.substr(0, blank));
  gap = line.substr(stack.size(), blank + 1 - stack.size());
  last_word = line.substr(blank + 1);
  weight = profile::Weight::parse(last_word);
}

std::string damage_comment(u64 places) {
  return fmt::format("{}{} place{}", kDamageLead, places, places == 1 ? "" : "s");
}

std::optional<u64> damaged_places_in(std::string_view line) {
  if (!take_prefix(line, kDamageLead)) return std::nullopt;
  return std::max<u64>(parse_number<u64>(take_until(line, ' ')).value_or(1), 1);
}

}  // namespace perfpipe::folded
