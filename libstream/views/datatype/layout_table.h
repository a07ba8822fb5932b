#pragma once

#include "io/output.h"
#include "views/datatype/profile.h"

namespace perfpipe::datatype {

// This writes a type's layout with the samples on each member, its holes and its cache lines.
void write_layout(const EventCounts& event, const TypeCounts& counts, bool folds_cold_members,
                  io::Output& output);

}  // namespace perfpipe::datatype
