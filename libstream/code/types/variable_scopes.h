#pragma once

#include "code/types/type_table.h"
#include "code/types/variable.h"

namespace perfpipe::types {

// The function must have code.
FunctionScopes read_scopes(Dwarf_Die function, const dwarf::UnitIndex& units, TypeTable& types);

}  // namespace perfpipe::types
