#pragma once

#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

// An architecture's type, such as X86_64, as a value that can be chosen at run time.
struct Architecture {
  Abi abi;
  u16 elf_machine;
  u8 perf_program_counter;
  Ending (*walk)(const UserState& state, RuleSource& rules, std::vector<SiteEntry>& frames);
  bool (*keeps_frame_pointer)(const CfiRow& row);
  std::optional<CfiRow> (*guess_row)(Bytes before, Bytes code);
  CfiRow (*go_row)(u32 frame_size);

  // Null if it cannot be unwound.
  static const Architecture* of(Abi abi);
  static const Architecture* of_machine(u16 elf_machine);
};

}  // namespace perfpipe::unwind
