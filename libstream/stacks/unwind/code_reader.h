#pragma once

#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

struct Architecture;

// Derives rules from the instructions of code that has no unwind tables, by following the stack
// pointer from the function's entry, and on to a return. It remembers what it has read, so there
// should be one for each piece of code. Architecture::read_code makes them.
class CodeReader {
 public:
  virtual ~CodeReader() = default;

  // The caller fills in the rule's `site` and `is_mapped`.
  Rule rule_at(CodeAddress at, std::optional<Extent> function);
  // A row that needs no register but the stack pointer.
  std::optional<CfiRow> row_by_stack_pointer(CodeAddress at, std::optional<Extent> function);

  // There is none if no path leads to the address. Its `cfa_register` is not the stack pointer if
  // the function has moved that by an amount that its instructions do not tell.
  virtual std::optional<CfiRow> row_from_entry(CodeAddress at, Extent function) = 0;

  // Completes a rule that has a row, on an architecture whose rows do not tell all.
  virtual void review(Rule& rule, CodeAddress at, std::optional<Extent> function) = 0;

 protected:
  CodeReader(const Architecture& architecture, Bytes code, u64 address)
      : architecture_(architecture), code_(code), address_(address) {}

 private:
  virtual std::optional<CfiRow> row_from_return(CodeAddress at) = 0;
  virtual std::optional<CfiRow> row_from_likely_entry(CodeAddress at) = 0;
  virtual CfiRow by_frame_pointer(CfiRow row) const = 0;

  std::optional<CfiRow> best_of(CodeAddress at, const std::optional<CfiRow>& from_entry);
  bool uses_stack_pointer(const std::optional<CfiRow>& row) const;

  const Architecture& architecture_;
  Bytes code_;
  u64 address_;
};

}  // namespace perfpipe::unwind
