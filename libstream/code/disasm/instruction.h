// x86-64 instructions are reduced here to what it takes to follow pointers and control flow.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::disasm {

// General registers have their DWARF numbers.
using Register = u8;
using RegisterSet = u16;

inline constexpr Register kRax = 0;
inline constexpr Register kRbp = 6;
inline constexpr Register kRsp = 7;
inline constexpr Register kRegisterCount = 16;
inline constexpr Register kNoRegister = 255;
// The ABI has a callee preserve rbx, rbp, rsp and r12 to r15.
inline constexpr RegisterSet kPreservedByCalls = 0xf0c8;

inline bool holds(RegisterSet set, Register reg) { return (set >> reg & 1) != 0; }
std::string_view name_of(Register reg);
unsigned perf_number_of(Register reg);

struct Memory {
  enum class Origin : u8 {
    kZero,
    kImage,    // the displacement is an ElfAddress
    kThread,   // from the thread pointer
    kUnknown,  // from something that is not followed, such as gs
  };

  Origin origin = Origin::kZero;
  Register base = kNoRegister;
  Register index = kNoRegister;
  u8 scale = 1;
  bool has_vector_index = false;
  bool is_written = false;
  bool is_float = false;  // one floating-point number
  u16 width = 0;          // in bytes
  i64 displacement = 0;

  bool same_address(const Memory& other) const {
    return origin == other.origin && base == other.base && index == other.index &&
           scale == other.scale && displacement == other.displacement;
  }
};

struct Operand {
  enum class Kind : u8 { kOther, kRegister, kMemory, kConstant };

  Kind kind = Kind::kOther;
  Register reg = kNoRegister;
  bool is_high_byte = false;  // ah, bh, ch or dh
  u16 width = 0;              // in bytes
  i64 constant = 0;

  bool is_register() const { return kind == Kind::kRegister; }
  bool is_memory() const { return kind == Kind::kMemory; }
  bool is_constant() const { return kind == Kind::kConstant; }
};

enum class Operation : u8 {
  kOther,
  kMove,  // with or without extension
  kConditionalMove,
  kExchange,
  kLoadAddress,
  kAdd,
  kSubtract,
  kNegate,
  kMultiply,  // of the second operand and the third
  kShiftLeft,
  kShiftRight,
  kAnd,
  kOr,
  kXor,
  kCompare,
  kTest,
  kPush,
  kPop,
  kLeave,
  kCall,
  kReturn,
  kJump,
  kBranch,
  kTrap,
  kNothing,
};

struct Instruction {
  ElfAddress address{};
  u8 length = 0;
  Operation operation = Operation::kOther;
  RegisterSet written = 0;
  bool repeats = false;  // a string instruction, which may be interrupted part of the way
  bool writes_memory = false;
  std::array<Operand, 3> operands;     // the destination first
  std::optional<Memory> memory;        // leaves out the stack that push, pop and call use
  std::optional<Memory> other_memory;  // of movs and cmps
  std::optional<ElfAddress> target;    // of a direct jump, branch or call

  ElfAddress end() const { return ElfAddress{static_cast<u64>(address) + length}; }
  bool touches_memory() const { return memory && operation != Operation::kLoadAddress; }
  bool uses_stack() const {
    return operation >= Operation::kPush && operation <= Operation::kReturn;
  }
};

// This reads the instruction that `code` starts with.
std::optional<Instruction> decode(Bytes code, ElfAddress address);

}  // namespace perfpipe::disasm
