#pragma once

#include <memory>
#include <vector>

#include "code/elf/symbols.h"

namespace perfpipe::elf {

// This copies the vDSO that the kernel gave this process, or returns null if there is none.
std::unique_ptr<File> own_vdso();

// The vDSO is stripped, and some compilers leave its exported functions as one jump to a static
// one. This returns those bodies, each under the name that leads to it.
std::vector<Symbol> bodies_behind_jumps(const File& vdso, const SymbolTable& symbols);

}  // namespace perfpipe::elf
