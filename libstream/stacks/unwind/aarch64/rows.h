// A row keeps a saved register in one of two forms, by its distance from the CFA. GCC puts the
// frame record at the far end of a frame, so both are common here.
#pragma once

#include "base/cfi_row.h"
#include "stacks/unwind/aarch64/instruction.h"

namespace perfpipe::unwind::aarch64 {

// The return address is in the link register until that is saved.
CfiRow row_with_cfa(Register base, i32 offset);
void add_saved(CfiRow& row, Register reg, i64 from_cfa);
// An empty expression says that the value is lost.
void add_computed(CfiRow& row, Register reg, DwarfExpression value);

std::optional<i64> saved_at(const CfiRow& row, Register reg);
// Where the frame pointer lies from the CFA, if the return address is saved just above it.
std::optional<i64> record_in(const CfiRow& row);

}  // namespace perfpipe::unwind::aarch64
