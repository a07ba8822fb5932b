// Every option that takes a name selects functions in this one way.
#pragma once

#include <span>
#include <vector>

#include "base/log.h"
#include "profile/expression.h"
#include "profile/function.h"

namespace perfpipe::profile {

// A pattern is a name as some view shows it, or else a regular expression. Names are full of
// brackets and stars, so only the profile can tell which: a pattern selects the functions that it
// fits best.
class Pattern {
 public:
  enum class Fit : u8 { kNone, kExpression, kShortName, kWholeName };

  explicit Pattern(const std::string& text);

  const std::string& text() const { return text_; }
  Fit fit(const Function& function) const;

  // This throws UsageError for a bad expression, and else logs the nearest names.
  void explain_miss(std::span<const Function> functions, const Log& log) const;

 private:
  std::string text_;
  Expression expression_;
  bool is_only_a_name_;
};

// The result holds indexes in `functions`. The log explains an empty one, and tells of functions
// that the pattern would have selected as an expression.
std::vector<u32> select(const Pattern& pattern, std::span<const Function> functions,
                        const Log& log);

}  // namespace perfpipe::profile
