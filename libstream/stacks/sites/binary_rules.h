#pragma once

#include "code/dwarf/cfi.h"
#include "stacks/sites/binary_code.h"
#include "stacks/sites/code_rules.h"
#include "stacks/sites/go_rules.h"

namespace perfpipe::sites {

// The rules of a file: from its unwind tables, or else from what its code is seen to do.
class BinaryRules final : public CodeRules {
 public:
  explicit BinaryRules(objects::Binary& binary);

  unwind::Rule rule_of(const Frame& frame) override;
  std::optional<CfiRow> spare_row(const Frame& frame) override;
  Role role_of(const Frame& frame) override;
  std::vector<FileOffset> calls_to(const Frame& frame, FileOffset target) override;
  std::vector<i64> calls_in_callee(const Frame& frame) override;
  std::optional<FileOffset> skipped_caller(const Frame* inner, const Frame& frame,
                                           const Frame* outer) override;

 private:
  std::optional<unwind::CodeAddress> address_of(const Frame* frame) const;
  unwind::Rule rule_at(unwind::CodeAddress at);
  unwind::Rule rule_from(const CfiRow& row, unwind::CodeAddress at);
  unwind::Rule rule_from_instructions(unwind::CodeAddress at);
  std::optional<CfiRow> planted_row(unwind::CodeAddress at, const unwind::Rule& rule);
  bool may_have_switched_stacks(unwind::CodeAddress at) const;
  Role role_at(unwind::CodeAddress at);

  dwarf::Cfi cfi_;
  std::optional<BinaryCode> code_;  // none for an unknown architecture
  std::optional<GoRules> go_;
};

}  // namespace perfpipe::sites
