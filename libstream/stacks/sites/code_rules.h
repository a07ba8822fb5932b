#pragma once

#include "event/frame.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::sites {

// What a function means for the end of a stack.
enum class Role : u8 { kOrdinary, kUnnamed, kMain, kStartUp };

// Says how to get from the frames of one piece of code to their callers.
class CodeRules {
 public:
  virtual ~CodeRules() = default;
  // The caller fills in the rule's `site` and `is_mapped`.
  virtual unwind::Rule rule_of(const Frame& frame) = 0;
  virtual Role role_of(const Frame& frame) = 0;
};

}  // namespace perfpipe::sites
