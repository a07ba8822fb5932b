#pragma once

#include <array>
#include <optional>

#include "base/cfi_row.h"

namespace perfpipe::unwind {

// Registers have their DWARF numbers.
struct X86_64 {
  static constexpr u8 kFramePointer = 6;
  static constexpr u8 kStackPointer = 7;
  static constexpr u8 kProgramCounter = 16;
  // These are perf's numbers for ax, dx, cx, bx, si, di, bp, sp, r8 to r15, and ip.
  static constexpr std::array<u8, 17> kPerfNumbers = {0,  3,  2,  1,  4,  5,  6,  7, 16,
                                                      17, 18, 19, 20, 21, 22, 23, 8};

  // Strips what is not address from a return address. There is nothing to strip here.
  static Address clean(u64 return_address) { return return_address; }

  // Whether a chain of frame pointers leads from a frame with this row to its true caller.
  static bool keeps_frame_pointer(const CfiRow& row) {
    return row.has_frame_record || (row.cfa_register == kFramePointer && row.cfa_offset == 16);
  }

  // The row of any function that keeps a frame pointer, which serves where there is no CFI.
  static CfiRow frame_pointer_row();
  // For code without CFI that was interrupted where it has no frame: in a linker's stub, or at
  // either end of a function. `before` ends where `code` starts.
  static std::optional<CfiRow> guess_row(Bytes before, Bytes code);
  // For Go, which lists how much of the stack a function has taken at each address.
  static CfiRow go_row(u32 frame_size);
};

}  // namespace perfpipe::unwind
