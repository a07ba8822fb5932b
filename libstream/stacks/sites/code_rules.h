#pragma once

#include <vector>

#include "event/frame.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::sites {

// What a function means for the end of a stack.
enum class Role : u8 { kOrdinary, kMain, kStartUp };

// Says how to get from the frames of one piece of code to their callers.
class CodeRules {
 public:
  virtual ~CodeRules() = default;

  // The caller fills in the rule's `site` and `is_mapped`.
  virtual unwind::Rule rule_of(const Frame& frame) = 0;
  // A row that needs no register but the stack pointer.
  virtual std::optional<CfiRow> spare_row(const Frame& /*frame*/) { return std::nullopt; }
  virtual Role role_of(const Frame& /*frame*/) { return Role::kOrdinary; }

  // The return addresses of the direct calls to `target` in the frame's function, in order.
  virtual std::vector<FileOffset> calls_to(const Frame& /*frame*/, FileOffset /*target*/) {
    return {};
  }
  // The return addresses in the function that the frame's call enters directly, by their distance
  // from the frame's own.
  virtual std::vector<i64> calls_in_callee(const Frame& /*frame*/) { return {}; }
  // The return address that a chain skipped between `frame` and `outer`, if only one can be meant.
  // `inner` is the frame's callee. Both are null unless they are in this same code.
  virtual std::optional<FileOffset> skipped_caller(const Frame* /*inner*/, const Frame& /*frame*/,
                                                   const Frame* /*outer*/) {
    return std::nullopt;
  }
};

}  // namespace perfpipe::sites
