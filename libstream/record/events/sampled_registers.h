#pragma once

#include "event/registers.h"

namespace perfpipe::recorder {

// Sets of one architecture's registers, as perf_event_attr has them.
struct SampledRegisters {
  u64 all = 0;  // Stacks are copied only where this is not empty.
  u64 frame_pointer = 0;
  u64 stack_pointer = 0;
  u64 link = 0;
  u64 of_blocked_thread = 0;  // the first argument, the stack pointer and the program counter
};

inline constexpr SampledRegisters kX86Registers = {.all = kAllX86Registers,
                                                   .frame_pointer = 1 << 6,
                                                   .stack_pointer = 1 << 7,
                                                   .of_blocked_thread = 1 << 5 | 1 << 7 | 1 << 8};
inline constexpr SampledRegisters kArm64Registers = {.all = kAllArm64Registers,
                                                     .frame_pointer = 1 << 29,
                                                     .stack_pointer = u64{1} << 31,
                                                     .link = 1 << 30,
                                                     .of_blocked_thread = 1 | u64{3} << 31};

#if defined(__x86_64__)
inline constexpr SampledRegisters kUserRegisters = kX86Registers;
#elif defined(__aarch64__)
inline constexpr SampledRegisters kUserRegisters = kArm64Registers;
#else
inline constexpr SampledRegisters kUserRegisters;
#endif

}  // namespace perfpipe::recorder
