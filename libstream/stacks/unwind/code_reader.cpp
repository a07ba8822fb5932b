#include "stacks/unwind/code_reader.h"

#include "stacks/unwind/architecture.h"

namespace perfpipe::unwind {

Rule CodeReader::rule_at(CodeAddress at, std::optional<Extent> function) {
  const auto from_entry = function ? row_from_entry(at, *function) : std::nullopt;
  Rule rule;
  rule.may_be_returned_to =
      at.interrupted || architecture_.follows_call(code_.substr(0, at.ip - address_));
  const bool has_record = from_entry && from_entry->has_frame_record;
  // With a link register the stack pointer is as good a base, and a blocked thread shows no other.
  const bool is_enough = architecture_.link_register && uses_stack_pointer(from_entry);
  rule.row = !has_record ? best_of(at, from_entry)
             : is_enough ? from_entry
                         : by_frame_pointer(*from_entry);
  if (!rule.row && !function && rule.may_be_returned_to) rule.row = row_from_likely_entry(at);
  rule.frame_pointer =
      rule.row ? architecture_.frame_pointer_of(*rule.row) : FramePointer::kNotKept;
  if (rule.row) review(rule, at, function);
  return rule;
}

std::optional<CfiRow> CodeReader::row_by_stack_pointer(CodeAddress at,
                                                       std::optional<Extent> function) {
  auto row = best_of(at, function ? row_from_entry(at, *function) : std::nullopt);
  return uses_stack_pointer(row) ? row : std::nullopt;
}

// A symbol may be a label in the middle of a function, so a return is the better witness. But a
// path that leaves by another register may be on its way to another stack.
std::optional<CfiRow> CodeReader::best_of(CodeAddress at, const std::optional<CfiRow>& from_entry) {
  auto from_return = row_from_return(at);
  return uses_stack_pointer(from_entry) && !uses_stack_pointer(from_return) ? from_entry
                                                                            : from_return;
}

bool CodeReader::uses_stack_pointer(const std::optional<CfiRow>& row) const {
  return row && row->cfa_register == architecture_.stack_pointer;
}

}  // namespace perfpipe::unwind
