// The parts of the walk that only an architecture with a link register needs.
#pragma once

#include "stacks/unwind/walk.h"

namespace perfpipe::unwind {

// A step by frame pointer does not show where the frame ends. The caller's own record does, and
// without one the caller's row is of no use.
template <class Arch>
auto Walk<Arch>::plan_with_link(const Rule& rule, CodeAddress here) -> Step {
  const bool is_lost =
      !has_exact_stack_pointer_ && rule.row && rule.row->cfa_register == Arch::kStackPointer;
  if (rule.row && !is_lost) return plan(*rule.row, here);
  if (!registers_.knows(Arch::kFramePointer)) {
    return {rule.switched_stacks ? Ending::kOtherStack : Ending::kNoWayOn};
  }
  const bool keeps_record = is_lost && rule.frame_pointer == FramePointer::kKept;
  if (const auto record = keeps_record ? Arch::record_in(*rule.row) : std::nullopt) {
    registers_.set(Arch::kStackPointer,
                   registers_[Arch::kFramePointer] - *record - rule.row->cfa_offset);
    has_exact_stack_pointer_ = true;
    return plan(*rule.row, here);
  }
  Step step = plan_by_frame_pointer(rule, here);
  step.may_skip |= is_lost;
  return step;
}

// Nothing says how wide the recorded machine's addresses were, and so where a signature starts.
template <class Arch>
Address Walk<Arch>::without_signature(u64 word, RuleSource& rules) {
  if (word == Arch::clean(word, Arch::kAddressBits.back())) return word;
  for (const int bits : Arch::kAddressBits) {
    if (rules.rule_at({Arch::clean(word, bits), false}).is_mapped) return Arch::clean(word, bits);
  }
  return Arch::clean(word);
}

// A function that makes calls without a record of its own saves the link register somewhere below
// the record in force. The stale records that lie there too are told by their link to another.
template <class Arch>
bool Walk<Arch>::may_lack_frame_with_link(const Rule& rule, CodeAddress here) {
  if (here.interrupted && link_shows_other_caller(rule)) return true;
  if (rule.is_generated && rule.frame_pointer == FramePointer::kUnknown) return false;
  constexpr u64 kStackReach = 1 << 20;
  const Address record = registers_[Arch::kFramePointer];
  for (Address slot = stack_pointer(); slot < record && stack_.has_word_at(slot);
       slot += CfiRow::kWordSize) {
    const u64 below = stack_.word_at(slot - CfiRow::kWordSize).value_or(0);
    const bool is_stale = below != record && below - slot < kStackReach;
    if (!is_stale && caller_in(slot) != nullptr) return true;
  }
  return false;
}

// Once a function has made a call, the link register points into the function itself.
template <class Arch>
bool Walk<Arch>::link_shows_other_caller(const Rule& rule) {
  const Address link = Arch::clean(registers_.get(Arch::kLinkRegister).value_or(0));
  const Address saved = Arch::clean(stack_[registers_[Arch::kFramePointer] + CfiRow::kWordSize]);
  if (link < kPageSize || link == saved || rule.is_past_prologue) return false;
  const Rule& caller = rules_.rule_at({link, false});
  return caller.can_be_caller() && !rules_.are_in_one_function(caller, rule);
}

// The kernel does not show a blocked thread's link register, so a function without a frame hides
// its caller. But that caller's own return address is in the copy. It is believed if the call
// before it enters a function whose frame would put it in just that word.
template <class Arch>
auto Walk<Arch>::plan_without_link(const Rule& rule, CodeAddress here) -> Step {
  constexpr u64 kLargestFrame = 8192;
  const Address top = stack_pointer() + rule.row->cfa_offset;
  for (Address slot = top; slot - top < kLargestFrame && stack_.has_word_at(slot);
       slot += CfiRow::kWordSize) {
    const Rule* outer = caller_in(slot);
    if (outer == nullptr) continue;
    const CfiRow* fitting = nullptr;
    std::vector<Address> direct;
    for (const i64 distance : rules_.calls_in_callee(*outer)) {
      const Address call = Arch::clean(stack_[slot]) + distance;
      const Rule& caller = rules_.rule_at({call, false});
      const bool has_own = caller.row && caller.row->cfa_register == Arch::kStackPointer;
      const CfiRow* row = has_own ? &*caller.row : rules_.spare_row(caller);
      const auto place = row != nullptr ? Arch::return_slot_in(*row) : std::nullopt;
      if (!place || top + row->cfa_offset + *place != slot) continue;
      fitting = row;
      if (rules_.is_call_to(caller, rule)) direct.push_back(call);
    }
    if (direct.size() == 1) {
      registers_.set(Arch::kLinkRegister, direct.front());
      return plan(*rule.row, here);
    }
    // GCC's record is at the bottom of the frame, where no stale word can be mistaken for it.
    const bool is_bottom_record = slot == top + CfiRow::kWordSize && stack_[top] > slot &&
                                  rules_.calls_in_callee(*outer).empty();
    if (fitting == nullptr && !is_bottom_record) continue;
    registers_.set(Arch::kStackPointer, top);
    if (fitting == nullptr) registers_.set(Arch::kFramePointer, top);
    Step step = plan(fitting != nullptr ? *fitting : frame_pointer_row(), here);
    step.may_skip = true;
    return step;
  }
  return {};
}

// This goes before restore_caller. It also keeps the walk's place in the kernel's chain, which
// cannot be found later: Go's innermost record lies below the stack pointer, where no copy starts.
template <class Arch>
void Walk<Arch>::note_step_with_link(const Step& step, const Rule& rule) {
  const CfiRow& row = *step.row;
  const bool is_by_frame_pointer = step.row == &frame_pointer_row();
  has_exact_stack_pointer_ = !is_by_frame_pointer;
  if (const auto record = row.has_frame_record ? Arch::record_in(row) : std::nullopt) {
    registers_.set(Arch::kFramePointer, stack_.word_at(step.cfa + *record));
  }

  if (is_by_frame_pointer || rule.frame_pointer == FramePointer::kKept) {
    const bool agrees =
        next_in_chain_ < chain_.size() && chain_[next_in_chain_] == step.return_address;
    next_in_chain_ = agrees ? next_in_chain_ + 1 : chain_.size();
  } else if (row.is_signal_frame && rule.is_planted) {
    ++next_in_chain_;  // The kernel makes a record of the interrupted code's two registers.
  }
}

}  // namespace perfpipe::unwind
