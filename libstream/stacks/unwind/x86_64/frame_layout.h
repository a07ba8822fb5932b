// What the two analyses of instructions have in common.
#pragma once

#include <array>
#include <optional>

#include "base/cfi_row.h"
#include "code/disasm/instruction.h"

namespace perfpipe::unwind::x86 {

inline constexpr u8 kReturnColumn = 16;
inline constexpr size_t kDirectCallSize = 5;
inline constexpr std::array<disasm::Register, 6> kCalleeSaved = {3, 6, 12, 13, 14, 15};

// Bytes of code, and the address of the first.
struct Text {
  Bytes bytes;
  u64 address;

  bool holds(u64 at) const { return at - address < bytes.size(); }
  Bytes before(u64 at) const { return bytes.substr(0, at - address); }
  // There is none at padding that traps.
  std::optional<disasm::Instruction> instruction_at(u64 at) const;
};

// Where the caller's value of a register is: still there, in a word below the CFA, or gone.
enum class Place : std::int16_t { kInRegister = 0, kLost = 1 };
using Places = std::array<Place, disasm::kRegisterCount>;

// kLost unless a row can name that word.
Place place_at(std::optional<i64> from_cfa);

// A register plus a constant.
struct Sum {
  disasm::Register base;
  i64 offset;
};

// What an instruction does with whole words, in terms of the registers before it. A push, pop or
// leave also has an effect on the stack pointer, which is in `stack_pointer` as any other is.
struct Effect {
  struct Transfer {
    disasm::Register reg;  // kNoRegister for a store of anything else
    Sum at;
  };

  explicit Effect(const disasm::Instruction& instruction);
  // The register's new value, if it is such a sum.
  std::optional<Sum> value_of(disasm::Register reg) const;

  std::optional<Sum> stack_pointer;
  std::optional<Transfer> assigned;
  std::optional<Transfer> loaded;
  std::optional<Transfer> stored;
  disasm::RegisterSet written;
};

// The return address is just below the CFA.
CfiRow row_with_cfa(u8 base, i32 offset);
void add_saved_registers(const Places& places, CfiRow& row);
// Whether the row finds the frame through a record of two words, to which the register points.
bool has_record_at(const CfiRow& row, u8 frame_pointer, i32 word_size);

// 0 if the bytes do not end in a call.
size_t length_of_call_ending(Bytes before);

}  // namespace perfpipe::unwind::x86
