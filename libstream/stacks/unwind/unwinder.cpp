#include "stacks/unwind/unwinder.h"

#include "stacks/unwind/expression.h"
#include "stacks/unwind/machine_state.h"

namespace perfpipe::unwind {
namespace {

// A copy holds under 64 KB and a call takes 8 bytes, so only a loop through signal frames gets
// here.
constexpr size_t kMostFrames = 8192;

class Walk {
 public:
  Walk(const Architecture& architecture, const UserState& state, RuleSource& rules,
       std::vector<Step>& steps)
      : arch_(architecture), chain_(state.chain), rules_(rules), steps_(steps) {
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
      steps_.emplace_back() = {here, rule};
      const CfiRow& row = rule->row ? *rule->row : arch_.frame_pointer_row;
      if (row.is_outermost) return Ending::kRoot;
      const bool has_frame_pointer = registers_.knows(arch_.frame_pointer);
      const Address frame_pointer = has_frame_pointer ? registers_[arch_.frame_pointer] : 0;
      // The ABI ends a chain with zero, but in code without frame pointers that is just a number.
      if (came_by_frame_pointer && !rule->row && has_frame_pointer && frame_pointer == 0) {
        return Ending::kRoot;
      }
      if (const auto failure = restore_caller(row, here.ip)) {
        const bool can_splice = failure == Ending::kCopyEnded && arch_.keeps_frame_pointer(row);
        return can_splice && has_frame_pointer ? splice(frame_pointer, rule->row.has_value())
                                               : *failure;
      }
      came_by_frame_pointer = !rule->row;
      here = {registers_[arch_.return_address], row.is_signal_frame};
      if (here.ip == 0) return came_by_frame_pointer ? Ending::kNoWayOn : Ending::kRoot;
      rule = &rules_.rule_at(here);
      if (!rule->is_mapped) break;
    }
    return Ending::kNoWayOn;
  }

 private:
  // Turns the registers into the caller's, or says why not.
  std::optional<Ending> restore_caller(const CfiRow& row, Address ip) {
    const u64 stack_pointer =
        registers_.knows(arch_.stack_pointer) ? registers_[arch_.stack_pointer] : 0;
    stack_.prefetch_above(stack_pointer);
    registers_.set(arch_.return_address, ip);  // PLT rules compute with it
    u64 cfa = row.cfa_offset;
    if (row.unusual && !row.unusual->cfa.empty()) [[unlikely]] {
      const auto value = evaluate(row.unusual->cfa, registers_, stack_, std::nullopt);
      if (!value) return Ending::kCopyEnded;
      cfa += *value;
    } else {
      if (!registers_.knows(row.cfa_register)) return Ending::kCopyEnded;
      cfa += registers_[row.cfa_register];
    }
    // Only a signal may lead down, from an alternate stack.
    if (cfa < stack_pointer && !row.is_signal_frame) return Ending::kNoWayOn;

    row.unusual ? restore_computed(*row.unusual, cfa) : restore_defaults(cfa);
    const StackCopy stack = stack_;  // in registers, where stores cannot seem to change it
    for (const auto [reg, words_from_cfa] : std::span(row.saved.data(), row.saved_count)) {
      const Address slot = cfa + words_from_cfa * CfiRow::kWordSize;
      // In an epilogue a register that has been popped still has its rule, but needs none.
      if (slot < stack_pointer) continue;
      stack.has_word_at(slot) ? registers_.set(reg, stack[slot]) : registers_.forget(reg);
    }
    if (registers_.knows(arch_.return_address)) return std::nullopt;
    return cfa > stack_pointer ? Ending::kCopyEnded : Ending::kNoWayOn;
  }

  void restore_defaults(u64 cfa) {
    registers_.set(arch_.stack_pointer, cfa);
    registers_.forget(arch_.return_address);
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
      steps_.push_back({here, &rule});
      if (rule.row && rule.row->is_outermost) return Ending::kRoot;
      // Beyond code that keeps no frame pointer, the chain skips frames or is junk.
      if (rule.row && !arch_.keeps_frame_pointer(*rule.row)) break;
    }
    return Ending::kCopyEnded;
  }

  const Architecture& arch_;
  std::span<const u64> chain_;
  RuleSource& rules_;
  std::vector<Step>& steps_;
  RegisterFile registers_;
  StackCopy stack_;
  std::optional<Address> first_frame_pointer_;
};

}  // namespace

Ending walk(const Architecture& architecture, const UserState& state, RuleSource& rules,
            std::vector<Step>& steps) {
  const auto ip = state.registers.get(architecture.perf_instruction_pointer);
  if (!ip) return Ending::kNoWayOn;
  return Walk(architecture, state, rules, steps).run(*ip);
}

}  // namespace perfpipe::unwind
