#pragma once

#include <optional>

#include "base/cfi_row.h"
#include "stacks/unwind/machine_state.h"

namespace perfpipe::unwind {

// The value of a DWARF expression from a CFI row. There is none if it needs a register or memory
// that the sample lacks, or if it is malformed or does not end.
std::optional<u64> evaluate(const DwarfExpression& expression, const RegisterFile& registers,
                            const StackCopy& stack, std::optional<u64> cfa);

}  // namespace perfpipe::unwind
