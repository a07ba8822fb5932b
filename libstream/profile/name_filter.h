#pragma once

#include "profile/interner.h"
#include "profile/pattern.h"

namespace perfpipe::profile {

// This applies --focus and --ignore to a profile whose functions come to light one by one. What a
// pattern selects may change until the last of them has, or until one has its very name.
class NameFilter {
 public:
  static constexpr u32 kNoMatch = ~u32{0};

  NameFilter(const std::vector<Pattern>& focus, const std::vector<Pattern>& ignore);

  bool is_empty() const { return rules_.empty(); }
  // The result stands for the function, or is kNoMatch if no pattern fits it at all.
  u32 note(Function function);

  bool is_settled() const;
  // `matches` are the results of `note` for a stack, less those that are kNoMatch.
  bool admits(std::span<const u32> matches) const;

  // What is a name in another profile is not an expression in this one.
  void agree_with(const NameFilter& other);
  // This says which patterns selected nothing, and throws UsageError for a bad one.
  void report(const Log& log) const;

 private:
  struct Rule {
    Pattern pattern;
    bool is_focus;
    Pattern::Fit best = Pattern::Fit::kNone;
    bool is_name_elsewhere = false;
    std::vector<Pattern::Fit> fits = {};  // by function
  };

  std::vector<Rule> rules_;
  Interner keys_;
  std::vector<Function> functions_;
};

}  // namespace perfpipe::profile
