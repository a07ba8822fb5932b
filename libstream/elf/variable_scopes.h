#pragma once

#include "elf/type_table.h"
#include "elf/variable.h"

namespace perfpipe::elf {

// Reads the scopes and variables of a function that has code.
FunctionScopes read_scopes(Dwarf_Die function, const UnitIndex& units, TypeTable& types);

}  // namespace perfpipe::elf
