#pragma once

#include <optional>
#include <span>

#include "base/cfi_row.h"
#include "event/registers.h"

namespace perfpipe::unwind {

// All that the unwinder knows about one kind of processor. Registers have their DWARF numbers.
struct Architecture {
  Abi abi;
  u16 elf_machine;
  std::span<const u8> perf_numbers;  // of DWARF's registers, from 0
  u8 perf_instruction_pointer;
  u8 stack_pointer;
  u8 frame_pointer;
  u8 return_address;
  // The row of any function that keeps a frame pointer.
  CfiRow frame_pointer_row;
  // For code without CFI that was interrupted where it has no frame: in a linker's stub, or at
  // either end of a function. `before` ends where `code` starts.
  std::optional<CfiRow> (*guess_row)(Bytes before, Bytes code);
  // For Go, which lists how much of the stack a function has taken at each address.
  CfiRow (*go_row)(u32 frame_size);

  // Whether a chain of frame pointers leads from a frame with this row to its true caller.
  bool keeps_frame_pointer(const CfiRow& row) const {
    return row.has_frame_record ||
           (row.cfa_register == frame_pointer && row.cfa_offset == frame_pointer_row.cfa_offset);
  }

  // Null if it cannot be unwound.
  static const Architecture* of(Abi abi);
  static const Architecture* of_machine(u16 elf_machine);
};

}  // namespace perfpipe::unwind
