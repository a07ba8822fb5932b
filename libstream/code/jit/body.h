// These read the records that a jitdump has for one function. One that is malformed says nothing.
#pragma once

#include <optional>
#include <vector>

#include "base/cfi_row.h"
#include "code/jit/function.h"

namespace perfpipe::jit {

// The body owns the text.
struct Position {
  std::string_view name;  // empty where only the line is known
  std::string_view file;
  u32 line = 0;
};

// The inlined functions at an offset into the code come first, from the innermost, and the function
// itself last. The result is empty if the body does not say.
std::vector<Position> positions_at(const Body& body, u64 offset);

std::optional<CfiRow> unwind_row_at(const Body& body, u64 offset);

// Python lists a copy of one short trampoline for each function. Its size shows which, so a perf
// map gives as much as a jitdump. The result is null for any other function.
std::shared_ptr<const Body> body_of_python_trampoline(const Function& function);

}  // namespace perfpipe::jit
