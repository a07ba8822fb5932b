#include "unwind/unwinder.h"

#include "unwind/expression.h"
#include "unwind/machine_state.h"

namespace perfpipe::unwind {
namespace {

// A copy holds under 64 KB and a call takes 8 bytes, so only a loop through signal frames gets
// here.
constexpr size_t kMostFrames = 8192;

class Walk {
 public:
  Walk(const Architecture& architecture, const UserState& state, RuleSource& rules,
       std::vector<CodeAddress>& addresses)
      : arch_(architecture), chain_(state.chain), rules_(rules), addresses_(addresses) {
    for (size_t reg = 0; reg < arch_.perf_numbers.size(); ++reg) {
      registers_.set(reg, state.registers.get(arch_.perf_numbers[reg]));
    }
    stack_ = {registers_.get(arch_.stack_pointer).value_or(0), state.stack};
    first_frame_pointer_ = registers_.get(arch_.frame_pointer);
  }

  Ending run(Address ip) {
    CodeAddress here{ip, true};
    const Rule* rule = &rules_.rule_at(here);
    bool came_by_frame_pointer = false;
    for (size_t count = 0; count < kMostFrames; ++count) {
      addresses_.push_back(here);
      const CfiRow& row = rule->row ? *rule->row : arch_.frame_pointer_row;
      const auto frame_pointer = registers_.get(arch_.frame_pointer);
      if (row.is_outermost) return Ending::kRoot;
      // The ABI ends a chain with zero, but in code without frame pointers that is just a number.
      if (!rule->row && came_by_frame_pointer && frame_pointer == 0) return Ending::kRoot;

      if (const auto failure = step(row, here.ip)) {
        const bool can_splice = failure == Ending::kCopyEnded && arch_.keeps_frame_pointer(row);
        return can_splice && frame_pointer ? splice(*frame_pointer, rule->row.has_value())
                                           : *failure;
      }
      came_by_frame_pointer = !rule->row;
      here = {*registers_.get(arch_.return_address), row.is_signal_frame};
      if (here.ip == 0) return came_by_frame_pointer ? Ending::kNoWayOn : Ending::kRoot;
      rule = &rules_.rule_at(here);
      if (!rule->is_mapped) break;
    }
    return Ending::kNoWayOn;
  }

 private:
  // Turns the registers into the caller's, or says why not.
  std::optional<Ending> step(const CfiRow& row, Address ip) {
    const u64 stack_pointer = registers_.get(arch_.stack_pointer).value_or(0);
    registers_.set(arch_.return_address, ip);  // PLT rules compute with it
    const bool has_expression = row.unusual && !row.unusual->cfa.empty();
    const auto base = has_expression ? evaluate(row.unusual->cfa, registers_, stack_, std::nullopt)
                                     : registers_.get(row.cfa_register);
    if (!base) return Ending::kCopyEnded;
    const u64 cfa = *base + row.cfa_offset;
    // Only a signal may lead down, from an alternate stack.
    if (cfa < stack_pointer && !row.is_signal_frame) return Ending::kNoWayOn;

    row.unusual ? restore_computed(*row.unusual, cfa) : restore_defaults(cfa);
    for (const CfiRow::Saved& saved : std::span(row.saved.data(), row.saved_count)) {
      // In an epilogue a register that has been popped still has its rule, but needs none.
      const Address slot = cfa + saved.words_from_cfa * CfiRow::kWordSize;
      if (slot >= stack_pointer) registers_.set(saved.reg, stack_.word_at(slot));
    }
    if (!registers_.get(arch_.return_address)) {
      return cfa > stack_pointer ? Ending::kCopyEnded : Ending::kNoWayOn;
    }
    return std::nullopt;
  }

  void restore_defaults(u64 cfa) {
    registers_.set(arch_.stack_pointer, cfa);
    registers_.set(arch_.return_address, std::nullopt);
  }

  void restore_computed(const CfiRow::Unusual& rules, u64 cfa) {
    const RegisterFile callee = registers_;
    restore_defaults(cfa);
    for (const auto& [reg, value] : rules.registers) {
      registers_.set(reg, evaluate(value, callee, stack_, cfa));
    }
  }

  // Goes on along the kernel's chain from the frame that owns `frame_pointer`. Addresses repeat
  // under recursion, so the place is found by retracing the kernel's steps through the copy.
  Ending splice(Address frame_pointer, bool has_cfi) {
    size_t next = 1;
    std::optional<Address> link = first_frame_pointer_;
    for (; link && link != frame_pointer && next < chain_.size(); ++next) {
      link = stack_.word_at(*link);
    }
    if (!link || next >= chain_.size()) return has_cfi ? Ending::kCopyEnded : Ending::kNoWayOn;

    for (const Address ip : chain_.subspan(next)) {
      const CodeAddress here{ip, false};
      const Rule& rule = rules_.rule_at(here);
      if (!rule.is_mapped) break;
      addresses_.push_back(here);
      if (rule.row && rule.row->is_outermost) return Ending::kRoot;
      // Beyond code that keeps no frame pointer, the chain skips frames or is junk.
      if (rule.row && !arch_.keeps_frame_pointer(*rule.row)) break;
    }
    return Ending::kCopyEnded;
  }

  const Architecture& arch_;
  std::span<const u64> chain_;
  RuleSource& rules_;
  std::vector<CodeAddress>& addresses_;
  RegisterFile registers_;
  StackCopy stack_;
  std::optional<Address> first_frame_pointer_;
};

}  // namespace

Ending walk(const Architecture& architecture, const UserState& state, RuleSource& rules,
            std::vector<CodeAddress>& addresses) {
  const auto ip = state.registers.get(architecture.perf_instruction_pointer);
  if (!ip) return Ending::kNoWayOn;
  return Walk(architecture, state, rules, addresses).run(*ip);
}

}  // namespace perfpipe::unwind
