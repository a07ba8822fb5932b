// These search bytes without decoding them, so now and then they find what is no instruction.
#pragma once

#include <vector>

#include "stacks/unwind/x86_64/frame_layout.h"

namespace perfpipe::unwind::x86 {

// `visit` gets the return address and the target.
template <class Visit>
void for_each_direct_call(Text text, Visit visit) {
  const Bytes code = text.bytes;
  for (size_t at = code.find('\xe8'); at != Bytes::npos && at + kDirectCallSize <= code.size();
       at = code.find('\xe8', at + 1)) {
    const u64 return_address = text.address + at + kDirectCallSize;
    visit(return_address, return_address + load<i32>(&code[at + 1]));
  }
}

std::vector<u64> addresses_taken(Text text);

// The result is sorted, and lacks the functions that only data points to.
std::vector<u64> function_entries(Text text);

}  // namespace perfpipe::unwind::x86
