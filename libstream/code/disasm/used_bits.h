#pragma once

#include <span>

#include "code/disasm/instruction.h"

namespace perfpipe::disasm {

// Bit-fields share their bytes, so the masks and shifts around an instruction in its basic block
// must tell which bits of its memory operand it is there for. The answer is all of them where that
// cannot be told, and none where it only carries the neighbours of a bit-field.
u64 used_bits(std::span<const Instruction> block, size_t index);

}  // namespace perfpipe::disasm
