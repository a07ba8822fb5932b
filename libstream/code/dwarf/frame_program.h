#pragma once

#include <optional>

#include "base/cfi_row.h"
#include "code/elf/frame_table.h"

namespace perfpipe::dwarf {

// This runs the call frame instructions (DWARF 5, section 6.4.2) of the one FDE that covers the
// address. There is no row if there is no such FDE, or if it is corrupt.
std::optional<CfiRow> row_in(const elf::FrameTable& table, ElfAddress address);

}  // namespace perfpipe::dwarf
