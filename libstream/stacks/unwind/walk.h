// The one walk, for any architecture. x86_64/x86_64.h shows what an `Arch` provides.
#pragma once

#include "stacks/unwind/chain.h"
#include "stacks/unwind/expression.h"
#include "stacks/unwind/machine_state.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

template <class Arch>
concept WithLink = requires {
  Arch::kLinkRegister;
};

template <class Arch>
class Walk {
 public:
  // Appends the stack to `frames`, innermost first.
  static Outcome run(const UserState& state, RuleSource& rules, std::vector<SiteEntry>& frames) {
    return Walk(state, rules, frames).from({state.ip, true});
  }

  static Address without_signature(u64 word, RuleSource& rules);

 private:
  // A copy holds under 64 KB and a call takes 8 bytes, so only a loop through signal frames gets
  // here.
  static constexpr size_t kMostFrames = 8192;

  // A step is worked out, and its end checked, before any register changes.
  struct Step {
    Ending failure = Ending::kNoWayOn;
    const Rule* caller = nullptr;  // null if it failed
    const CfiRow* row = nullptr;
    Address cfa = 0;
    Address return_address = 0;
    bool may_skip = false;
  };

  Walk(const UserState& state, RuleSource& rules, std::vector<SiteEntry>& frames)
      : chain_(state.chain), rules_(rules), frames_(frames) {
    for (size_t reg = 0; reg < Arch::kPerfNumbers.size(); ++reg) {
      registers_.set(reg, state.registers.get(Arch::kPerfNumbers[reg]));
    }
    stack_ = {registers_.get(Arch::kStackPointer).value_or(0), state.stack};
    first_frame_pointer_ = registers_.get(Arch::kFramePointer);
  }

  Outcome from(CodeAddress here) {
    const Rule* rule = &rules_.rule_at(here);
    const Rule* gap = nullptr;
    for (size_t count = 0; count < kMostFrames; ++count) {
      frames_.emplace_back() = {here.ip, rule->site};
      if (rule->is_root()) return {Ending::kRoot, rule, gap};
      if (!registers_.knows(Arch::kStackPointer)) return {Ending::kOtherStack, rule, gap};
      stack_.prefetch_above(stack_pointer());
      registers_.set(Arch::kProgramCounter, here.ip);  // PLT rules compute with it

      Step step = plan_by_rule(*rule, here);
      if (step.caller == nullptr) [[unlikely]] {
        if (step.failure == Ending::kNoWayOn) step = plan_otherwise(*rule, here);
        if (step.caller == nullptr) {
          return splice({step.failure, rule, gap, step.cfa - std::min(step.cfa, stack_.start)});
        }
      }
      if (step.may_skip || rule->jumps_out) [[unlikely]] {
        frames_.back().site = rules_.with_gap(rule->site);
        gap = rule;
      }
      if constexpr (WithLink<Arch>) note_step_with_link(step, *rule);
      restore_caller(step);
      here = {step.return_address, step.row->is_signal_frame};
      rule = step.caller;
    }
    return {Ending::kNoWayOn, rule, gap};
  }

  Address stack_pointer() const { return registers_[Arch::kStackPointer]; }

  static const CfiRow& frame_pointer_row() {
    static const CfiRow row = Arch::frame_pointer_row();
    return row;
  }

  [[gnu::always_inline]] Step plan_by_rule(const Rule& rule, CodeAddress here) {
    if constexpr (WithLink<Arch>) return plan_with_link(rule, here);
    return rule.row ? plan_in_line(*rule.row, here) : plan_by_frame_pointer(rule, here);
  }

  // Only the usual step is worth a copy of the code.
  [[gnu::noinline]] Step plan(const CfiRow& row, CodeAddress here) {
    return plan_in_line(row, here);
  }

  [[gnu::always_inline]] Step plan_in_line(const CfiRow& row, CodeAddress here) {
    Address cfa = row.cfa_offset;
    if (row.unusual && !row.unusual->cfa.empty()) [[unlikely]] {
      const auto value = evaluate(row.unusual->cfa, registers_, stack_, std::nullopt);
      if (!value) return {Ending::kCopyEnded};
      cfa += *value;
    } else {
      if (!registers_.knows(row.cfa_register)) return {};
      cfa += registers_[row.cfa_register];
    }

    Address ip = 0;
    // A row lists the return address first, if that is on the stack.
    if (row.saved_count > 0 && row.saved[0].reg == row.return_column) [[likely]] {
      const Address slot = cfa + row.saved[0].words_from_cfa * CfiRow::kWordSize;
      if (slot < stack_pointer() || !stack_.has_word_at(slot)) {
        return {.failure = why_not_copied(slot), .cfa = cfa};
      }
      ip = stack_[slot];
    } else if (const auto value = unsaved_return_address(row, cfa, here)) {
      ip = *value;
    } else {
      const bool is_beyond = cfa > stack_pointer() && !leaves_link_in_register(row);
      return {is_beyond ? Ending::kCopyEnded : Ending::kNoWayOn};
    }

    if constexpr (WithLink<Arch>) ip = without_signature(ip, rules_);
    const Rule& caller = rules_.rule_at({ip, row.is_signal_frame});
    return {Ending::kNoWayOn, caller.can_be_caller() ? &caller : nullptr, &row, cfa, ip};
  }

  [[gnu::noinline]] Step plan_otherwise(const Rule& rule, CodeAddress here) {
    if (!has_exact_stack_pointer_) return {};
    if constexpr (WithLink<Arch>) {
      if (rule.row && rule.has_live_link && !registers_.knows(Arch::kLinkRegister) &&
          rule.row->cfa_register == Arch::kStackPointer) {
        return plan_without_link(rule, here);
      }
    }
    if (const CfiRow* spare = rules_.spare_row(rule)) return plan(*spare, here);
    const bool lacks_record = rule.row && rule.frame_pointer == FramePointer::kKept &&
                              !registers_.knows(Arch::kFramePointer);
    if (!lacks_record) return {};
    registers_.set(Arch::kFramePointer, only_record_of(rule));
    return plan(*rule.row, here);
  }

  // A blocked thread's sample has no frame pointer, and a frame with alloca has no known size. But
  // the record is known if the stack holds just one return address of a call to the function.
  std::optional<Address> only_record_of(const Rule& rule) {
    std::optional<Address> record;
    for (Address slot = stack_pointer(); stack_.has_word_at(slot); slot += CfiRow::kWordSize) {
      const Rule* caller = caller_in(slot);
      if (caller == nullptr || !rules_.is_call_to(*caller, rule)) continue;
      if (record) return std::nullopt;
      record = slot - CfiRow::kWordSize;
    }
    return record;
  }

  // Null unless the word could be a return address.
  const Rule* caller_in(Address slot) {
    const Address ip = Arch::clean(stack_.word_at(slot).value_or(0));
    const Rule* caller = ip >= kPageSize ? &rules_.rule_at({ip, false}) : nullptr;
    return caller != nullptr && caller->can_be_caller() ? caller : nullptr;
  }

  std::optional<u64> unsaved_return_address(const CfiRow& row, Address cfa, CodeAddress here) {
    if (row.unusual) {
      for (const auto& [reg, value] : row.unusual->registers) {
        if (reg == row.return_column) return evaluate(value, registers_, stack_, cfa);
      }
    }
    // A link register holds the return address only until the function makes a call of its own.
    const bool is_live = row.return_column != Arch::kProgramCounter && here.interrupted;
    return is_live ? registers_.get(row.return_column) : std::nullopt;
  }

  Ending why_not_copied(Address slot) const {
    constexpr u64 kLargestFrame = u64{8} << 20;
    if (slot < kPageSize) return Ending::kNoWayOn;
    const bool is_in_reach = stack_pointer() - stack_.start < kLargestFrame;
    return is_in_reach && slot - stack_pointer() < kLargestFrame ? Ending::kCopyEnded
                                                                 : Ending::kOtherStack;
  }

  [[gnu::noinline]] Step plan_by_frame_pointer(const Rule& rule, CodeAddress here) {
    if (rule.frame_pointer == FramePointer::kStale) return {};
    Step step = plan(frame_pointer_row(), here);
    if (rule.frame_pointer == FramePointer::kKept) return step;
    if (rule.frame_pointer == FramePointer::kOuter) {
      step.may_skip = true;
    } else if (step.caller != nullptr) {
      step.may_skip = may_lack_frame(rule, here);
      has_proved_frame_pointer_ = !step.may_skip;
    } else if (!has_proved_frame_pointer_ || rule.frame_pointer == FramePointer::kNotKept) {
      step.failure = Ending::kNoWayOn;
    }
    return step;
  }

  // The frame record is the function's own if no call has left a return address below it.
  bool may_lack_frame(const Rule& rule, CodeAddress here) {
    if constexpr (WithLink<Arch>) return may_lack_frame_with_link(rule, here);
    constexpr u64 kWord = CfiRow::kWordSize;
    const Address top = stack_pointer();
    const Address record = registers_[Arch::kFramePointer];
    const auto caller_at = [&](Address slot) { return slot < record ? caller_in(slot) : nullptr; };
    if (rule.is_generated && rule.frame_pointer == FramePointer::kUnknown) {
      // Only its stubs, prologues and epilogues lack a record, and its frames are full of return
      // addresses that the runtime has left behind. So no more than the top of the stack counts.
      const Rule* second = caller_at(top + kWord);
      if (!here.interrupted) return second != nullptr && !second->is_generated;
      return !rule.is_past_prologue &&
             (caller_at(top) != nullptr || (second != nullptr && stack_[top] == record));
    }
    for (Address slot = top; slot < record && stack_.has_word_at(slot); slot += kWord) {
      if (caller_at(slot) != nullptr) return true;
    }
    return false;
  }

  // Turns the registers into the caller's.
  void restore_caller(const Step& step) {
    const CfiRow& row = *step.row;
    const Address lowest = stack_pointer();
    if (row.unusual) [[unlikely]] {
      const RegisterFile callee = registers_;
      registers_.set(Arch::kStackPointer, step.cfa);
      for (const auto& [reg, value] : row.unusual->registers) {
        registers_.set(reg, evaluate(value, callee, stack_, step.cfa));
      }
    } else {
      registers_.set(Arch::kStackPointer, step.cfa);
    }
    const StackCopy stack = stack_;  // The compiler can keep a local copy in registers.
    const Address cfa = step.cfa;
    // In an epilogue a register that has been popped still has its rule, but needs none.
    const Address popped_below = cfa >= lowest ? lowest : 0;
    for (const CfiRow::Saved saved : std::span(row.saved.data(), row.saved_count)) {
      const Address slot = cfa + saved.words_from_cfa * CfiRow::kWordSize;
      if (slot < popped_below) continue;
      stack.has_word_at(slot) ? registers_.set(saved.reg, stack[slot])
                              : registers_.forget(saved.reg);
    }
  }

  // Goes on along the kernel's chain, if it passes through the frame at which the copy failed.
  Outcome splice(Outcome failed) {
    const Rule& rule = *failed.last;
    const bool is_sound = failed.ending != Ending::kNoWayOn &&
                          rule.frame_pointer != FramePointer::kNotKept &&
                          (WithLink<Arch> || registers_.knows(Arch::kFramePointer));
    if (rule.switched_stacks) failed.ending = Ending::kOtherStack;
    if (!is_sound) return failed;
    const size_t next = WithLink<Arch> ? next_in_chain_ : retrace_chain();
    if (next >= chain_.size()) return failed;
    return follow_chain(chain_.subspan(next), failed, true, rules_, frames_);
  }

  // Addresses repeat under recursion, so the place is found by retracing the kernel's steps.
  size_t retrace_chain() const {
    size_t next = 1;
    std::optional<Address> link = first_frame_pointer_;
    for (; link && link != registers_[Arch::kFramePointer] && next < chain_.size(); ++next) {
      link = stack_.word_at(*link);
    }
    return link ? next : chain_.size();
  }

  // These are in walk_with_link.h.
  Step plan_with_link(const Rule& rule, CodeAddress here);
  Step plan_without_link(const Rule& rule, CodeAddress here);
  bool may_lack_frame_with_link(const Rule& rule, CodeAddress here);
  bool link_shows_other_caller(const Rule& rule);
  void note_step_with_link(const Step& step, const Rule& rule);

  static constexpr u64 kPageSize = 4096;

  std::span<const u64> chain_;
  RuleSource& rules_;
  std::vector<SiteEntry>& frames_;
  RegisterFile registers_;
  StackCopy stack_;
  std::optional<Address> first_frame_pointer_;
  bool has_proved_frame_pointer_ = false;  // in the last frame of code that is not at hand
  bool has_exact_stack_pointer_ = true;
  size_t next_in_chain_ = 1;
};

}  // namespace perfpipe::unwind
