#pragma once

#include "code/objects/finder.h"
#include "stacks/sites/binary_rules.h"

namespace perfpipe::sites {

// The rules of a binary, or of its copy once it has been overwritten. Without a copy there are
// none.
class WatchedRules final : public CodeRules {
 public:
  WatchedRules(objects::Finder& finder, objects::Binary& binary)
      : finder_(finder), binary_(&binary) {}

  unwind::Rule rule_of(const Frame& frame) override { return ask(&CodeRules::rule_of, frame); }
  std::optional<CfiRow> spare_row(const Frame& frame) override {
    return ask(&CodeRules::spare_row, frame);
  }
  Role role_of(const Frame& frame) override { return ask(&CodeRules::role_of, frame); }
  std::vector<FileOffset> calls_to(const Frame& frame, FileOffset target) override {
    return ask(&CodeRules::calls_to, frame, target);
  }
  std::vector<i64> calls_in_callee(const Frame& frame) override {
    return ask(&CodeRules::calls_in_callee, frame);
  }
  std::optional<FileOffset> skipped_caller(const Frame* inner, const Frame& frame,
                                           const Frame* outer) override {
    return ask(&CodeRules::skipped_caller, inner, frame, outer);
  }

 private:
  template <class Answer, class... Parameters, class... Arguments>
  Answer ask(Answer (CodeRules::*question)(Parameters...), const Arguments&... arguments) {
    const auto ask_binary = [&](objects::Binary& binary) {
      if (std::exchange(ruled_, &binary) != &binary) rules_.emplace(binary);
      return (*rules_.*question)(arguments...);
    };
    return finder_.ask_unchanged(binary_, ask_binary).value_or(Answer());
  }

  objects::Finder& finder_;
  objects::Binary* binary_;
  objects::Binary* ruled_ = nullptr;  // the one that `rules_` are of
  std::optional<BinaryRules> rules_;
};

}  // namespace perfpipe::sites
