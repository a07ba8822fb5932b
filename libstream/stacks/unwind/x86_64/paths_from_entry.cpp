#include "stacks/unwind/x86_64/paths_from_entry.h"

#include <algorithm>
#include <set>
#include <utility>

#include "stacks/unwind/x86_64/references.h"

namespace perfpipe::unwind::x86 {
namespace {

using disasm::kRbp;
using disasm::kRsp;
using disasm::Operation;

constexpr u64 kLargestFunction = 1 << 20;

std::optional<i32> depth_of(std::optional<i64> from_cfa) {
  const bool is_in_frame = from_cfa && *from_cfa < 0 && std::in_range<i32>(-*from_cfa);
  return is_in_frame ? std::optional<i32>(-*from_cfa) : std::nullopt;
}

}  // namespace

std::optional<CfiRow> PathsFromEntry::row_at(u64 address, u64 start, u64 end) {
  const Layout* layout = layout_at(address, start, end);
  return layout != nullptr ? std::optional(row_of(*layout)) : std::nullopt;
}

std::optional<CfiRow> PathsFromEntry::row_from_likely_entry(u64 address) {
  if (!entries_) entries_ = function_entries(text_);
  const auto next = std::ranges::upper_bound(*entries_, address);
  if (next == entries_->begin()) return std::nullopt;
  const u64 start = *std::prev(next);
  const u64 end = std::min(next == entries_->end() ? ~u64{0} : *next, start + kLargestFunction);
  const Layout* layout = layout_at(address, start, end);
  if (layout == nullptr || !layout->stack_pointer) return std::nullopt;
  // A path that has run on into the next function shows a stack that is misaligned for a call.
  const bool is_aligned_call =
      length_of_call_ending(text_.before(address + 1)) > 0 && *layout->stack_pointer % 16 == 0;
  return layout->is_sure || is_aligned_call ? std::optional(row_of(*layout)) : std::nullopt;
}

CfiRow PathsFromEntry::row_of(const Layout& layout) {
  CfiRow row = row_with_cfa(layout.stack_pointer ? kRsp : disasm::kNoRegister,
                            layout.stack_pointer.value_or(0));
  row.has_frame_record = layout.frame_pointer == 16 && layout.places[kRbp] == place_at(-16);
  add_saved_registers(layout.places, row);
  return row;
}

const PathsFromEntry::Layout* PathsFromEntry::layout_at(u64 address, u64 start, u64 end) {
  if (end - start > kLargestFunction) return nullptr;
  const auto [function, is_new] = functions_.try_emplace(start);
  if (is_new) function->second = visit_all(start, end);
  const auto after = function->second.upper_bound(address);
  if (after == function->second.begin()) return nullptr;
  const auto& [at, visit] = *std::prev(after);
  return address - at < visit.length ? &visit.layout : nullptr;
}

PathsFromEntry::Visits PathsFromEntry::visit_all(u64 start, u64 end) const {
  Visits visits;
  std::set<u64> open;
  const auto go_to = [&](u64 next, const Layout& layout) {
    if (next < start || next >= end) return;
    const auto [visit, is_new] = visits.try_emplace(next, Visit{layout});
    const Layout known = visit->second.layout;
    visit->second.layout.meet(layout);
    if (is_new || known != visit->second.layout) open.insert(next);
  };
  // The cases of a switch are taken to be the code that follows a jump, and that nothing reaches.
  std::optional<Layout> at_switch;
  std::set<u64> after_jumps;

  go_to(start, Layout());
  while (!open.empty() || (at_switch && !after_jumps.empty())) {
    if (open.empty()) {
      u64 next = after_jumps.extract(after_jumps.begin()).value();
      for (auto padding = text_.instruction_at(next);
           next < end && padding && padding->operation == Operation::kNothing;
           padding = text_.instruction_at(next)) {
        next += padding->length;
      }
      if (!visits.contains(next)) go_to(next, *at_switch);
      continue;
    }
    const u64 at = open.extract(open.begin()).value();
    const auto instruction = text_.instruction_at(at);
    if (!instruction) continue;
    visits[at].length = instruction->length;
    Layout layout = visits[at].layout;
    layout.apply(Effect(*instruction));

    const Operation operation = instruction->operation;
    if (operation == Operation::kCall) {
      layout.is_sure = false;
    } else if (instruction->target) {
      go_to(static_cast<u64>(*instruction->target), layout);
    } else if (operation == Operation::kJump && layout.stack_pointer != CfiRow::kWordSize) {
      at_switch = layout;
      at_switch->is_sure = false;
    }
    const bool stops = operation == Operation::kJump || operation == Operation::kReturn ||
                       operation == Operation::kTrap;
    stops ? void(after_jumps.insert(at + instruction->length))
          : go_to(at + instruction->length, layout);
  }
  return visits;
}

std::optional<i64> PathsFromEntry::Layout::from_cfa(std::optional<Sum> address) const {
  if (!address || (address->base != kRsp && address->base != kRbp)) return std::nullopt;
  const std::optional<i32> depth = address->base == kRsp ? stack_pointer : frame_pointer;
  return depth ? std::optional(address->offset - *depth) : std::nullopt;
}

void PathsFromEntry::Layout::apply(const Effect& effect) {
  for (const disasm::Register reg : kCalleeSaved) {
    Place& place = places[reg];
    const auto place_of = [&](const std::optional<Effect::Transfer>& transfer) {
      return transfer && transfer->reg == reg ? place_at(from_cfa(transfer->at)) : Place::kLost;
    };
    if (place == Place::kInRegister) {
      if (place_of(effect.stored) != Place::kLost) place = place_of(effect.stored);
      if (disasm::holds(effect.written, reg)) place = Place::kLost;
    } else if (place != Place::kLost && place == place_of(effect.loaded)) {
      place = Place::kInRegister;
    }
  }
  const std::optional<i32> new_stack_pointer = depth_of(from_cfa(effect.value_of(kRsp)));
  frame_pointer = depth_of(from_cfa(effect.value_of(kRbp)));
  stack_pointer = new_stack_pointer;
}

void PathsFromEntry::Layout::meet(const Layout& other) {
  // A sure path outweighs one that may have run on past a call that never returns.
  if (is_sure != other.is_sure && stack_pointer && other.stack_pointer &&
      stack_pointer != other.stack_pointer) {
    if (other.is_sure) *this = other;
    return;
  }
  is_sure |= other.is_sure;
  if (stack_pointer != other.stack_pointer) stack_pointer.reset();
  if (frame_pointer != other.frame_pointer) frame_pointer.reset();
  for (const disasm::Register reg : kCalleeSaved) {
    if (places[reg] != other.places[reg]) places[reg] = Place::kLost;
  }
}

}  // namespace perfpipe::unwind::x86
