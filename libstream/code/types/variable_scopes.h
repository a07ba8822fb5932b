#pragma once

#include "code/types/type_table.h"
#include "code/types/variable.h"

namespace perfpipe::types {

// Reads the scopes and variables of a function that has code.
FunctionScopes read_scopes(Dwarf_Die function, const dwarf::UnitIndex& units, TypeTable& types);

}  // namespace perfpipe::types
