#include "code/typeflow/state.h"

#include <algorithm>
#include <utility>

namespace perfpipe::typeflow {
namespace {

// This bounds the work for each instruction. The oldest slot gives way.
constexpr size_t kMostSlots = 128;

bool says_nothing(const Term& term) { return term.is_number() && std::abs(term.stride) == 1; }

}  // namespace

bool State::Extent::overlaps(const Extent& other) const {
  return frame == other.frame && offset < other.offset + static_cast<i64>(other.size) &&
         other.offset < offset + static_cast<i64>(size);
}

void State::set(disasm::Register reg, Term term) {
  if (term.is_number() && !term.is_exact() && term.symbol == 0) term.symbol = ++last_symbol_;
  registers_[reg] = term;
}

void State::set_with_copies(disasm::Register reg, const Term& pointer) {
  const Term old = std::exchange(registers_[reg], pointer);
  if (!old.is_number() || old.stride != 1) return;
  for (Term& other : registers_) {
    if (other.is_number() && other.stride == 1 && other.symbol == old.symbol) {
      other = pointer + Term::number(other.offset - old.offset);
    }
  }
}

Term State::slot(const Term& address) const {
  return slot(Extent{address.frame, address.offset, sizeof(u64)});
}

Term State::slot(const Extent& extent) const {
  const auto found = std::find_if(slots_.begin(), slots_.end(),
                                  [&](const Slot& slot) { return slot.extent == extent; });
  return found == slots_.end() ? Term{} : found->term;
}

void State::store(const Term& address, u64 width, const Term& term) {
  const Extent extent{address.frame, address.offset, width};
  std::erase_if(slots_, [&](const Slot& slot) { return slot.extent.overlaps(extent); });
  if (width != sizeof(u64) || !address.is_exact() || says_nothing(term)) return;
  if (slots_.size() == kMostSlots) slots_.erase(slots_.begin());
  slots_.push_back({extent, term});
}

void State::escape(const Term& address, u64 size) { escape({address.frame, address.offset, size}); }

bool State::escape(const Extent& extent) {
  if (std::find(escaped_.begin(), escaped_.end(), extent) != escaped_.end()) return false;
  escaped_.push_back(extent);
  return true;
}

void State::forget_across_call() {
  for (disasm::Register reg = 0; reg < disasm::kRegisterCount; ++reg) {
    if (!disasm::holds(disasm::kPreservedByCalls, reg)) set(reg, {});
  }
  forget_escaped_slots();
}

void State::forget_escaped_slots() {
  std::erase_if(slots_, [&](const Slot& slot) {
    return std::any_of(escaped_.begin(), escaped_.end(),
                       [&](const Extent& extent) { return extent.overlaps(slot.extent); });
  });
}

void State::begin_block() {
  for (disasm::Register reg = 0; reg < disasm::kRegisterCount; ++reg) set(reg, registers_[reg]);
}

void State::end_block() {
  for (Term& term : registers_) term.symbol = 0;
  for (Slot& slot : slots_) slot.term.symbol = 0;
  last_symbol_ = 0;
}

bool State::meet_with(const State& other) {
  bool has_changed = false;
  const auto lower = [&](Term& term, const Term& with) {
    const Term common = meet(term, with);
    has_changed |= common != std::exchange(term, common);
  };
  for (disasm::Register reg = 0; reg < disasm::kRegisterCount; ++reg)
    lower(registers_[reg], other[reg]);
  for (Slot& slot : slots_) lower(slot.term, other.slot(slot.extent));
  std::erase_if(slots_, [](const Slot& slot) { return says_nothing(slot.term); });
  for (const Extent& extent : other.escaped_) has_changed |= escape(extent);
  return has_changed;
}

}  // namespace perfpipe::typeflow
