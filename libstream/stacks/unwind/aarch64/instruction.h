// A64 instructions, reduced to what it takes to follow the stack pointer, the return address and
// control flow. Their encoding is regular enough to need no disassembler.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/types.h"

namespace perfpipe::unwind::aarch64 {

// Registers have their DWARF numbers, which are also perf's.
using Register = u8;
inline constexpr Register kFirstCalleeSaved = 19;
inline constexpr Register kFp = 29;
inline constexpr Register kLr = 30;
inline constexpr Register kSp = 31;
inline constexpr Register kPc = 32;
inline constexpr Register kZero = 33;  // it also stands for any register that is not followed

inline constexpr u64 kInstructionSize = 4;

enum class Flow : u8 { kNext, kCall, kBranch, kJump, kReturn, kTrap };

struct Instruction {
  // `to` becomes `from` plus `constant`, and plus `sign` times `other`.
  struct Sum {
    Register to;
    Register from;
    i64 constant = 0;
    Register other = kZero;
    int sign = 1;
  };
  // One or two whole registers go to or from the words at `base` plus `offset`.
  struct Transfer {
    bool is_load;
    std::array<Register, 2> registers;
    Register base;
    i64 offset;
  };

  Flow flow = Flow::kNext;
  std::optional<u64> target{};  // of a direct call, branch or jump
  Register through = kZero;     // of any other jump or return
  std::optional<Transfer> transfer{};
  std::optional<Sum> sum{};  // it takes effect after the transfer
  u32 clobbered = 0;         // these registers get values that are not followed

  bool stops() const { return flow >= Flow::kJump; }
};

Instruction decode(u32 word, u64 address);

// Bytes of code, and the address of the first.
struct Text {
  Bytes bytes;
  u64 address;

  bool holds(u64 at) const { return at - address < bytes.size() / 4 * 4; }
  // Outside the text this is 0, which traps.
  u32 word_at(u64 at) const {
    return holds(at) && at % kInstructionSize == 0 ? load<u32>(&bytes[at - address]) : 0;
  }
  Instruction instruction_at(u64 at) const { return decode(word_at(at), at); }

  // `visit` gets the return address and the target.
  template <class Visit>
  void for_each_direct_call(Visit visit) const {
    for (u64 at = address; holds(at); at += kInstructionSize) {
      if (word_at(at) >> 26 == 0x25) visit(at + kInstructionSize, *instruction_at(at).target);
    }
  }
  std::vector<u64> addresses_taken() const;
};

}  // namespace perfpipe::unwind::aarch64
