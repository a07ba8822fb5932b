#pragma once

#include <span>

#include "code/disasm/instruction.h"

namespace perfpipe::datatype {

// Which bits of its memory operand an instruction is there for, judged by the masks and shifts
// around it in its basic block. All of them, where that cannot be told; none, where it only
// carries the neighbours of a bit-field.
u64 used_bits(std::span<const disasm::Instruction> block, size_t index);

}  // namespace perfpipe::datatype
