#pragma once

#include <memory>

#include "stacks/unwind/code_reader.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

// An architecture's type, such as X86_64, as a value that can be chosen at run time.
struct Architecture {
  Abi abi;
  u16 elf_machine;

  // These are enough to judge the kernel's chains.
  bool (*keeps_frame_pointer)(const CfiRow& row);
  bool (*follows_call)(Bytes before);
  bool (*ends_thread)(Bytes function);

  // The rest is null where stack copies cannot be unwound.
  Outcome (*walk)(const UserState& state, RuleSource& rules, std::vector<SiteEntry>& frames);
  std::unique_ptr<CodeReader> (*read_code)(Bytes code, u64 address);
  std::optional<CfiRow> (*planted_row)(Bytes code);
  std::optional<CfiRow> (*signal_return_row)(Bytes before, Bytes code);
  CfiRow (*go_row)(u32 frame_size, Bytes before, Bytes code);
  CfiRow (*go_injected_row)(const CfiRow& row);
  bool (*may_have_switched_stacks)(Bytes before);
  std::optional<u64> (*call_target)(Bytes before, u64 return_address);
  std::vector<u64> (*calls_to)(Bytes code, u64 address, u64 target);
  std::vector<u64> (*addresses_taken)(Bytes code, u64 address);
  u8 perf_program_counter;
  u8 stack_pointer;  // these two by their DWARF numbers
  u8 frame_pointer;

  // These two are there only with a link register, which has perf's number.
  std::optional<u8> link_register;
  Address (*without_signature)(u64 word, RuleSource& rules);

  FramePointer frame_pointer_of(const CfiRow& row) const {
    return keeps_frame_pointer(row) ? FramePointer::kKept : FramePointer::kNotKept;
  }

  // Null if it cannot be unwound.
  static const Architecture* of(Abi abi);
  // Null if nothing is known of it.
  static const Architecture* of_machine(u16 elf_machine);
};

}  // namespace perfpipe::unwind
