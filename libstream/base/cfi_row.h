// One row of a DWARF call frame table: how to get from the registers at an address to those of the
// caller. `code/dwarf` makes rows and `stacks/unwind` applies them. Registers have their DWARF
// numbers.
#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/types.h"

namespace perfpipe {

struct DwarfOperation {
  u8 code = 0;
  u64 operand = 0;
  u64 second_operand = 0;
  u64 position = 0;  // in bytes from the start of the expression, which is what branches count
};
using DwarfExpression = std::vector<DwarfOperation>;

// Nearly all rows are "the CFA is a register plus a constant, and some registers were pushed".
// They fit in one cache line; the rest hang off `unusual`.
struct CfiRow {
  static constexpr i64 kWordSize = 8;
  static constexpr int kRegisterCount = 33;  // no rule is for a register beyond these

  struct Saved {
    static constexpr i64 kReach = 1 << 9;

    u16 reg : 6;
    std::int16_t words_from_cfa : 10;
  };

  struct Unusual {
    struct Computed {
      u8 reg;
      DwarfExpression value;
    };
    DwarfExpression cfa;  // replaces cfa_register and cfa_offset, unless empty
    std::vector<Computed> registers;
  };

  i32 cfa_offset = 0;
  u8 cfa_register = 0;
  u8 return_column = 0;  // where the return address is, once the registers are restored
  u8 saved_count = 0;
  bool is_outermost = false;      // the return address is undefined
  bool is_signal_frame = false;   // the "caller" was interrupted, and called nothing
  bool has_frame_record = false;  // it keeps a frame pointer, though the CFA does not use it
  std::array<Saved, 12> saved{};  // aarch64 has the most, x19 to x30
  std::shared_ptr<const Unusual> unusual;

  // False, with nothing added, if the register needs a computed rule instead.
  bool try_add_saved(u8 reg, i64 from_cfa) {
    const i64 words = from_cfa / kWordSize;
    // The walk looks for the return address at the head of the list.
    const bool fits = from_cfa % kWordSize == 0 && std::abs(words) < Saved::kReach &&
                      saved_count < saved.size() && (reg != return_column || saved_count == 0);
    if (fits) saved[saved_count++] = {reg, static_cast<std::int16_t>(words)};
    return fits;
  }
};

}  // namespace perfpipe
