#pragma once

#include "stacks/unwind/x86_64/x86_64.h"

namespace perfpipe::unwind {

// 32-bit processes, as far as it takes to judge their frame-pointer chains.
struct I386 {
  static constexpr Abi kAbi = Abi::kI386;

  static bool keeps_frame_pointer(const CfiRow& row) { return x86::has_record_at(row, 5, 4); }
  static bool follows_call(Bytes before) { return X86_64::follows_call(before); }
  static bool ends_thread(Bytes function);
};

}  // namespace perfpipe::unwind
