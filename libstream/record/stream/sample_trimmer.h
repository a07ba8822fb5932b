#pragma once

#include <string>

#include "process/address_space.h"
#include "record/events/layout.h"

namespace perfpipe::recorder {

// This appends a sample that has a stack copy, less what should not leave the recorder:
//
// - The copy ends with the outermost return address of the thread's own stack.
// - Where the end of that stack is not in sight, as with coroutines, the copy may hold anyone's
//   data. Then all but the addresses that an unwinder follows is zeroed.
// - The user's frame-pointer chain stays only if it runs on past the copy, since perf would show
//   it as well as its own unwinding.
void append_trimmed_sample(const RawRecord& sample, const perf_event_attr& attr,
                           const process::AddressSpace& maps, std::string& out);

}  // namespace perfpipe::recorder
