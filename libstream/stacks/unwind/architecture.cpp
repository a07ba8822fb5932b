#include "stacks/unwind/architecture.h"

#include <elf.h>

#include <algorithm>

#include "stacks/unwind/aarch64/aarch64.h"
#include "stacks/unwind/aarch64_review.h"
#include "stacks/unwind/walk_with_link.h"
#include "stacks/unwind/x86_64/i386.h"
#include "stacks/unwind/x86_64/x86_64.h"

namespace perfpipe::unwind {
namespace {

template <class Arch>
class ReaderOf final : public CodeReader {
 public:
  ReaderOf(Bytes code, u64 address)
      : CodeReader(*Architecture::of(Arch::kAbi), code, address),
        ahead_(code, address),
        behind_(code, address) {}

  std::optional<CfiRow> row_from_entry(CodeAddress at, Extent function) override {
    return behind_.row_at(at.lookup_address(), function.start, function.end);
  }

  void review(Rule& rule, CodeAddress at, std::optional<Extent> function) override {
    if constexpr (WithLink<Arch>) {
      const u64 address = at.lookup_address();
      const auto found = function ? behind_.find(address, function->start, function->end)
                                  : behind_.find_from_likely_entry(address);
      if (found) review_rule(rule, *found, at);
    }
  }

 private:
  std::optional<CfiRow> row_from_return(CodeAddress at) override {
    return at.interrupted ? ahead_.row_at(at.ip) : ahead_.row_in_call_before(at.ip);
  }
  std::optional<CfiRow> row_from_likely_entry(CodeAddress at) override {
    return behind_.row_from_likely_entry(at.lookup_address());
  }
  CfiRow by_frame_pointer(CfiRow row) const override { return Arch::by_frame_pointer(row); }

  typename Arch::PathsToReturn ahead_;
  typename Arch::PathsFromEntry behind_;
};

template <class Arch>
constexpr Architecture for_chains(u16 elf_machine) {
  Architecture result{};
  result.abi = Arch::kAbi;
  result.elf_machine = elf_machine;
  result.keeps_frame_pointer = Arch::keeps_frame_pointer;
  result.follows_call = Arch::follows_call;
  result.ends_thread = Arch::ends_thread;
  return result;
}

template <class Arch>
constexpr Architecture for_copies(u16 elf_machine) {
  Architecture result = for_chains<Arch>(elf_machine);
  result.walk = Walk<Arch>::run;
  result.read_code = [](Bytes code, u64 address) -> std::unique_ptr<CodeReader> {
    return std::make_unique<ReaderOf<Arch>>(code, address);
  };
  result.planted_row = Arch::planted_row;
  result.signal_return_row = Arch::signal_return_row;
  result.go_row = Arch::go_row;
  result.go_injected_row = Arch::go_injected_row;
  result.may_have_switched_stacks = Arch::may_have_switched_stacks;
  result.call_target = Arch::call_target;
  result.calls_to = Arch::calls_to;
  result.addresses_taken = Arch::addresses_taken;
  result.perf_program_counter = Arch::kPerfNumbers[Arch::kProgramCounter];
  result.stack_pointer = Arch::kStackPointer;
  result.frame_pointer = Arch::kFramePointer;
  if constexpr (WithLink<Arch>) {
    result.link_register = Arch::kLinkRegister;
    result.without_signature = Walk<Arch>::without_signature;
  }
  return result;
}

constexpr std::array kArchitectures = {for_copies<X86_64>(EM_X86_64),
                                       for_copies<Aarch64>(EM_AARCH64), for_chains<I386>(EM_386)};

template <class Key>
const Architecture* find(Key key, Key Architecture::*member) {
  const auto* found = std::ranges::find(kArchitectures, key, member);
  return found == kArchitectures.end() ? nullptr : found;
}

}  // namespace

const Architecture* Architecture::of(Abi abi) {
  const Architecture* found = find(abi, &Architecture::abi);
  return found != nullptr && found->walk != nullptr ? found : nullptr;
}

const Architecture* Architecture::of_machine(u16 elf_machine) {
  return find(elf_machine, &Architecture::elf_machine);
}

}  // namespace perfpipe::unwind
