#pragma once

#include "code/dwarf/cfi.h"
#include "code/objects/binary.h"
#include "stacks/sites/code_rules.h"
#include "stacks/unwind/architecture.h"

namespace perfpipe::sites {

// The rules of a file: from its unwind tables, or else from what its code is seen to do.
class BinaryRules final : public CodeRules {
 public:
  explicit BinaryRules(objects::Binary& binary);

  unwind::Rule rule_of(const Frame& frame) override;
  Role role_of(const Frame& frame) override;

 private:
  std::optional<CfiRow> row_of(const Frame& frame);
  std::optional<ElfAddress> address_of(const Frame& frame) const;

  objects::Binary& binary_;
  const unwind::Architecture* architecture_;
  dwarf::Cfi cfi_;
};

}  // namespace perfpipe::sites
