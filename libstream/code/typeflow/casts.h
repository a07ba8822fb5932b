// A cast leaves no trace in DWARF unless its result has a variable. Here the type is worked out
// from what the code does with the pointer.
#pragma once

#include <optional>

#include "code/typeflow/analysis.h"

namespace perfpipe::typeflow {

// The base register of the instruction's memory operand holds `pointer`, whose type does not
// explain the access: it was cast down to a derived class or out to a container, or came from a
// union. The result is that register's value in terms of the one type that fits, if there is just
// one.
std::optional<Term> infer_cast(const Analysis& analysis, u32 instruction, const Term& pointer,
                               const Log& log);

}  // namespace perfpipe::typeflow
