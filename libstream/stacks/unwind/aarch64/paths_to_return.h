#pragma once

#include "base/cfi_row.h"
#include "stacks/unwind/aarch64/path.h"

namespace perfpipe::unwind::aarch64 {

// Runs the instructions on a path from an address to a return, and sees where that takes the return
// address and the caller's registers from. It needs no symbols.
class PathsToReturn {
 public:
  PathsToReturn(Bytes code, u64 address) : text_{code, address} {}

  std::optional<CfiRow> row_at(u64 address) const;
  std::optional<CfiRow> row_in_call_before(u64 return_address) const;

 private:
  std::optional<CfiRow> row_of_exit(Path path, const Instruction& exit, u64 address) const;
  bool is_preceded_by(u64 address, u32 mask, u32 pattern, u64 reach) const;

  Text text_;
};

}  // namespace perfpipe::unwind::aarch64
