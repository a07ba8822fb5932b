#pragma once

#include <array>
#include <optional>

#include "base/cfi_row.h"
#include "event/registers.h"
#include "stacks/unwind/x86_64/paths_from_entry.h"
#include "stacks/unwind/x86_64/paths_to_return.h"

namespace perfpipe::unwind {

// Registers have their DWARF numbers. Wherever there is a `before`, it ends at the address in
// question, and `code` starts there.
struct X86_64 {
  static constexpr Abi kAbi = Abi::kX86_64;
  static constexpr u8 kFramePointer = 6;
  static constexpr u8 kStackPointer = 7;
  static constexpr u8 kProgramCounter = x86::kReturnColumn;
  // These are perf's numbers for ax, dx, cx, bx, si, di, bp, sp, r8 to r15, and ip.
  static constexpr std::array<u8, 17> kPerfNumbers = {0,  3,  2,  1,  4,  5,  6,  7, 16,
                                                      17, 18, 19, 20, 21, 22, 23, 8};

  // These two derive rows from instructions.
  using PathsFromEntry = x86::PathsFromEntry;
  using PathsToReturn = x86::PathsToReturn;

  // Strips what is not address from a return address. There is nothing to strip here.
  static Address clean(u64 return_address) { return return_address; }

  // Whether a chain of frame pointers leads from a frame with this row to its true caller.
  static bool keeps_frame_pointer(const CfiRow& row) {
    return row.has_frame_record || x86::has_record_at(row, kFramePointer, 8);
  }
  static bool follows_call(Bytes before) { return x86::length_of_call_ending(before) > 0; }
  // There is none unless the call is a direct one.
  static std::optional<u64> call_target(Bytes before, u64 return_address);
  // These two search `code`, which lies at `address`. Calls are given by their return addresses.
  static std::vector<u64> calls_to(Bytes code, u64 address, u64 target);
  static std::vector<u64> addresses_taken(Bytes code, u64 address);
  // Whether the stack pointer seems to have been loaded from memory outside the frame.
  static bool may_have_switched_stacks(Bytes before);
  // Whether the function makes the system call that ends a thread, as only start-up code does.
  static bool ends_thread(Bytes function);

  // The row of any function that keeps a frame pointer.
  static CfiRow frame_pointer_row();
  // The same frame as that of `row`, which must have a frame record.
  static CfiRow by_frame_pointer(CfiRow row);
  // For the code to which a signal handler returns, or the first function of a fiber.
  static std::optional<CfiRow> planted_row(Bytes code);
  // For a sample inside the first of those.
  static std::optional<CfiRow> signal_return_row(Bytes before, Bytes code);
  // For compiled Go, which lists how much of the stack a function has taken at each address.
  static CfiRow go_row(u32 frame_size, Bytes before, Bytes code);
  // For a function that Go's signal handler has made the interrupted instruction seem to call.
  static CfiRow go_injected_row(const CfiRow& row) {
    CfiRow injected = row;
    injected.is_signal_frame = true;
    return injected;
  }
};

}  // namespace perfpipe::unwind
