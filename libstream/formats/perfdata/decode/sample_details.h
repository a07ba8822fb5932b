// These decode the parts of a sample that only Sample::details holds.
#pragma once

#include "base/cursor.h"
#include "event/registers.h"
#include "event/value.h"

namespace perfpipe::perfdata {

// `counters` holds a word for each entry, or nothing.
Array describe_branches(Cursor entries, Cursor counters);

// Returns what a data_src word says about a memory access, which may be nothing.
Fields describe_data_source(u64 word);

Fields describe_registers(const Registers& registers);

}  // namespace perfpipe::perfdata
