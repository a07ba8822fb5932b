#include "profile/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "profile/comparison.h"
#include "profile/names.h"
#include "profile/short_names.h"

namespace perfpipe::profile {
namespace {

constexpr size_t kMostHints = 3;
constexpr size_t kHintCells = 80;

bool is_word_character(char c) { return std::isalnum(static_cast<u8>(c)) != 0 || c == '_'; }

// As an expression, "[truncated]" would match nearly everything in a profile that lacks that name.
bool is_bracketed_name(std::string_view text) {
  return text.size() >= kGap.size() && text.starts_with('[') && text.find(']') == text.size() - 1 &&
         is_word_character(text[1]) && text[2] != '-';
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
  if (suffix.empty() || !text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Folded text has a colon wherever a name has a semicolon.
bool is_spelling_of(std::string_view text, std::string_view name) {
  return std::ranges::equal(text, name,
                            [](char a, char b) { return a == b || (a == ':' && b == ';'); });
}

}  // namespace

Pattern::Pattern(const std::string& text)
    : text_(printable(text)), expression_(text_), is_only_a_name_(is_bracketed_name(text)) {}

Pattern::Fit Pattern::fit(const Function& function) const {
  std::string_view name = text_;
  if (is_spelling_of(name, function.name)) return Fit::kWholeName;
  if (name.find(" #") != name.npos && !drop_suffix(name, Function::name_suffix(function.name))) {
    drop_suffix(name, Function::name_suffix(lined_up(function.name)));
  }
  drop_suffix(name, function.start_suffix());
  drop_suffix(name, function.object_suffix());
  if (function.inlined) drop_suffix(name, Function::kInlinedSuffix);
  name = MarkedName::parse(name).name;
  if (is_spelling_of(name, function.name)) return Fit::kWholeName;
  if (is_shortening_of(name, function.name)) return Fit::kShortName;
  if (const std::string common = lined_up(function.name);
      common != function.name && (name == common || is_shortening_of(name, common))) {
    return Fit::kShortName;
  }
  return !is_only_a_name_ && expression_.is_found_in(function.name) ? Fit::kExpression : Fit::kNone;
}

void Pattern::explain_miss(std::span<const Function> functions, const Log& log) const {
  std::vector<std::string> briefs;
  briefs.reserve(functions.size());
  for (const Function& function : functions) briefs.push_back(fitted(function.name, kHintCells));
  const std::vector<std::string_view> names(briefs.begin(), briefs.end());
  const auto near = nearest(fitted(text_, kHintCells), names, kMostHints);
  const std::string hint =
      near.empty() ? "" : fmt::format("; the nearest: '{}'", fmt::join(near, "', '"));
  if (!is_only_a_name_ && !expression_.fault().empty()) {
    throw UsageError("'{}' is no name in this profile, and a bad regular expression ({}){}", text_,
                     expression_.fault(), hint);
  }
  log.say("no name matches '{}'{}", text_, hint);
}

std::vector<u32> select(const Pattern& pattern, std::span<const Function> functions,
                        const Log& log) {
  std::vector<Pattern::Fit> fits;
  fits.reserve(functions.size());
  for (const Function& function : functions) fits.push_back(pattern.fit(function));
  const Pattern::Fit best = fits.empty() ? Pattern::Fit::kNone : std::ranges::max(fits);
  if (best == Pattern::Fit::kNone) {
    pattern.explain_miss(functions, log);
    return {};
  }

  std::vector<u32> selected;
  std::vector<std::string_view> passed_over;
  for (u32 index = 0; index < fits.size(); ++index) {
    if (fits[index] == best) {
      selected.push_back(index);
    } else if (fits[index] != Pattern::Fit::kNone) {
      passed_over.push_back(functions[index].name);
    }
  }
  // Only a plain word is likely to have been meant as a part of other names.
  if (!passed_over.empty() && std::ranges::all_of(pattern.text(), is_word_character)) {
    log.say("'{0}' is taken as a name; '.*{0}' would also match '{1}'{2}", pattern.text(),
            fitted(passed_over.front(), kHintCells), passed_over.size() > 1 ? " and more" : "");
  }
  return selected;
}

}  // namespace perfpipe::profile
