// The one walk, for any architecture. x86_64/x86_64.h shows what an `Arch` provides.
#pragma once

#include "stacks/unwind/expression.h"
#include "stacks/unwind/machine_state.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

template <class Arch>
class Walk {
 public:
  // Appends the stack to `frames`, innermost first.
  static Ending run(const UserState& state, RuleSource& rules, std::vector<SiteEntry>& frames) {
    Walk walk(state, rules, frames);
    const auto ip = walk.registers_.get(Arch::kProgramCounter);
    return ip ? walk.from({*ip, true}) : Ending::kNoWayOn;
  }

 private:
  // A copy holds under 64 KB and a call takes 8 bytes, so only a loop through signal frames gets
  // here.
  static constexpr size_t kMostFrames = 8192;

  Walk(const UserState& state, RuleSource& rules, std::vector<SiteEntry>& frames)
      : chain_(state.chain), rules_(rules), frames_(frames) {
    for (size_t reg = 0; reg < Arch::kPerfNumbers.size(); ++reg) {
      registers_.set(reg, state.registers.get(Arch::kPerfNumbers[reg]));
    }
    stack_ = {registers_.get(Arch::kStackPointer).value_or(0), state.stack};
    first_frame_pointer_ = registers_.get(Arch::kFramePointer);
  }

  Ending from(CodeAddress here) {
    static const CfiRow frame_pointer_row = Arch::frame_pointer_row();
    const Rule* rule = &rules_.rule_at(here);
    bool came_by_frame_pointer = false;
    for (size_t count = 0; count < kMostFrames; ++count) {
      frames_.emplace_back() = {here.ip, rule->site};
      const CfiRow& row = rule->row ? *rule->row : frame_pointer_row;
      if (row.is_outermost) return Ending::kRoot;
      const bool has_frame_pointer = registers_.knows(Arch::kFramePointer);
      const Address frame_pointer = has_frame_pointer ? registers_[Arch::kFramePointer] : 0;
      // The ABI ends a chain with zero, but in code without frame pointers that is just a number.
      if (came_by_frame_pointer && !rule->row && has_frame_pointer && frame_pointer == 0) {
        return Ending::kRoot;
      }
      if (const auto failure = restore_caller(row, here)) {
        const bool can_splice = failure == Ending::kCopyEnded && Arch::keeps_frame_pointer(row);
        return can_splice && has_frame_pointer ? splice(frame_pointer, rule->row.has_value())
                                               : *failure;
      }
      came_by_frame_pointer = !rule->row;
      here = {Arch::clean(registers_[row.return_column]), row.is_signal_frame};
      if (here.ip == 0) return came_by_frame_pointer ? Ending::kNoWayOn : Ending::kRoot;
      rule = &rules_.rule_at(here);
      if (!rule->is_mapped) break;
    }
    return Ending::kNoWayOn;
  }

  // Turns the registers into the caller's, or says why not.
  std::optional<Ending> restore_caller(const CfiRow& row, CodeAddress here) {
    const u64 stack_pointer =
        registers_.knows(Arch::kStackPointer) ? registers_[Arch::kStackPointer] : 0;
    stack_.prefetch_above(stack_pointer);
    registers_.set(Arch::kProgramCounter, here.ip);  // PLT rules compute with it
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

    row.unusual ? restore_computed(row, cfa, here) : restore_defaults(row, cfa, here);
    const StackCopy stack = stack_;  // The compiler can keep a local copy in registers.
    for (const CfiRow::Saved saved : std::span(row.saved.data(), row.saved_count)) {
      const Address slot = cfa + saved.words_from_cfa * CfiRow::kWordSize;
      // In an epilogue a register that has been popped still has its rule, but needs none.
      if (slot < stack_pointer) continue;
      stack.has_word_at(slot) ? registers_.set(saved.reg, stack[slot])
                              : registers_.forget(saved.reg);
    }
    if (registers_.knows(row.return_column)) return std::nullopt;
    return cfa > stack_pointer ? Ending::kCopyEnded : Ending::kNoWayOn;
  }

  void restore_defaults(const CfiRow& row, u64 cfa, CodeAddress here) {
    registers_.set(Arch::kStackPointer, cfa);
    // A link register holds the return address only until the function makes a call of its own.
    const bool is_live = row.return_column != Arch::kProgramCounter && here.interrupted;
    if (!is_live) registers_.forget(row.return_column);
  }

  void restore_computed(const CfiRow& row, u64 cfa, CodeAddress here) {
    const RegisterFile callee = registers_;
    restore_defaults(row, cfa, here);
    for (const auto& [reg, value] : row.unusual->registers) {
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

    for (const Address entry : chain_.subspan(next)) {
      const Address ip = Arch::clean(entry);
      const Rule& rule = rules_.rule_at({ip, false});
      if (!rule.is_mapped) break;
      frames_.push_back({ip, rule.site});
      if (rule.row && rule.row->is_outermost) return Ending::kRoot;
      // Beyond code that keeps no frame pointer, the chain skips frames or is junk.
      if (rule.row && !Arch::keeps_frame_pointer(*rule.row)) break;
    }
    return Ending::kCopyEnded;
  }

  std::span<const u64> chain_;
  RuleSource& rules_;
  std::vector<SiteEntry>& frames_;
  RegisterFile registers_;
  StackCopy stack_;
  std::optional<Address> first_frame_pointer_;
};

}  // namespace perfpipe::unwind
