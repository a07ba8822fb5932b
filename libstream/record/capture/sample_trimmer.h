#pragma once

#include <string>

#include "record/capture/code_map.h"
#include "record/capture/ring_record.h"

namespace perfpipe::capture {

// All that the kernel will sample. Stacks are copied only where this is not zero.
#ifdef __x86_64__
inline constexpr u64 kUserRegisters = 0xff0fff;
#else
inline constexpr u64 kUserRegisters = 0;
#endif

// Appends a sample that has a stack copy, less what should not leave the recorder:
//
// - The copy ends with the outermost return address of the thread's own stack.
// - Where the end of that stack is not in sight, as with coroutines, the copy may hold anyone's
//   data. Then all but the addresses that an unwinder follows is zeroed.
// - The user's frame-pointer chain stays only if it runs on past the copy, since perf would show
//   it as well as its own unwinding.
void append_trimmed_sample(const RingRecord& sample, u64 sample_type, const CodeMap& code,
                           std::string& out);

}  // namespace perfpipe::capture
