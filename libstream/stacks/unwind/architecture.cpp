#include "stacks/unwind/architecture.h"

#include <elf.h>

#include <algorithm>

#include "stacks/unwind/walk.h"
#include "stacks/unwind/x86_64/x86_64.h"

namespace perfpipe::unwind {
namespace {

template <class Arch>
constexpr Architecture describe(Abi abi, u16 elf_machine) {
  return {.abi = abi,
          .elf_machine = elf_machine,
          .perf_program_counter = Arch::kPerfNumbers[Arch::kProgramCounter],
          .walk = Walk<Arch>::run,
          .keeps_frame_pointer = Arch::keeps_frame_pointer,
          .guess_row = Arch::guess_row,
          .go_row = Arch::go_row};
}

constexpr std::array kArchitectures = {describe<X86_64>(Abi::kX86_64, EM_X86_64)};

template <class Key>
const Architecture* find(Key key, Key Architecture::*member) {
  const auto* found = std::ranges::find(kArchitectures, key, member);
  return found == kArchitectures.end() ? nullptr : found;
}

}  // namespace

const Architecture* Architecture::of(Abi abi) { return find(abi, &Architecture::abi); }

const Architecture* Architecture::of_machine(u16 elf_machine) {
  return find(elf_machine, &Architecture::elf_machine);
}

}  // namespace perfpipe::unwind
