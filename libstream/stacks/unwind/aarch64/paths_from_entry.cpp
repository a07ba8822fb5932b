#include "stacks/unwind/aarch64/paths_from_entry.h"

#include <algorithm>
#include <set>

#include "stacks/unwind/aarch64/rows.h"

namespace perfpipe::unwind::aarch64 {
namespace {

constexpr u64 kLargestFunction = 1 << 20;

CfiRow row_after(const Path& path) {
  const Value top = path[kSp];
  const bool has_depth = top.is_sum_of(kSp) && top.offset <= 0 && top.offset != INT32_MIN;
  CfiRow row = has_depth ? row_with_cfa(kSp, -top.offset) : row_with_cfa(kZero, 0);
  for (Register reg = kLr; reg >= kFirstCalleeSaved; --reg) {
    const Value home = path.home_of(reg);
    const Value now = path[reg];
    if (home.is_sum_of(kSp)) {
      add_saved(row, reg, home.offset);
    } else if (now != Value::first_of(reg)) {
      add_computed(row, reg, {});
    }
  }
  row.has_frame_record = record_in(row) && path[kFp] == path.home_of(kFp);
  return row;
}

}  // namespace

std::optional<PathsFromEntry::Finding> PathsFromEntry::find(u64 address, u64 start, u64 end) {
  if (end - start > kLargestFunction || address < start || address >= end) return std::nullopt;
  const auto [function, is_new] = functions_.try_emplace(start);
  if (is_new) function->second = visit_all(start, end);
  const auto& [first, known] = *std::prev(function->second.upper_bound(address));
  if (!known) return std::nullopt;
  State state = *known;
  for (u64 at = first; at + kInstructionSize <= address; at += kInstructionSize) {
    const Instruction instruction = text_.instruction_at(at);
    if (instruction.stops() || state.path.enters_other_function(instruction)) return std::nullopt;
    state.path.apply(instruction);
    if (instruction.flow == Flow::kCall) state.reach = std::min(state.reach, Reach::kPastCall);
  }
  const bool is_live = state.path.has_first_value(kLr);
  return Finding{row_after(state.path), state.reach, is_live,
                 !is_live && !state.path.home_of(kLr).is_sum_of(kSp)};
}

std::optional<PathsFromEntry::Finding> PathsFromEntry::find_from_likely_entry(u64 address) {
  if (!entries_) {
    entries_ = text_.addresses_taken();
    text_.for_each_direct_call([&](u64, u64 target) { entries_->push_back(target); });
    std::ranges::sort(*entries_);
    entries_->erase(std::unique(entries_->begin(), entries_->end()), entries_->end());
  }
  const auto next = std::ranges::upper_bound(*entries_, address);
  if (next == entries_->begin()) return std::nullopt;
  const u64 start = *std::prev(next);
  const u64 end = std::min(next == entries_->end() ? ~u64{0} : *next, start + kLargestFunction);
  auto found = find(address, start, end);
  // What no path reaches may well be a function that only data points to.
  return found && found->reach != Reach::kGuessed ? found : std::nullopt;
}

std::optional<CfiRow> PathsFromEntry::row_at(u64 address, u64 start, u64 end) {
  const auto found = find(address, start, end);
  return found ? std::optional(found->row) : std::nullopt;
}

std::optional<CfiRow> PathsFromEntry::row_from_likely_entry(u64 address) {
  const auto found = find_from_likely_entry(address);
  return found && found->row.cfa_register == kSp ? std::optional(found->row) : std::nullopt;
}

PathsFromEntry::Blocks PathsFromEntry::blocks_of(u64 start, u64 end) const {
  Blocks blocks = {{start, State()}};
  for (u64 at = start; at < end && text_.holds(at); at += kInstructionSize) {
    const Instruction instruction = text_.instruction_at(at);
    const u64 target = instruction.flow == Flow::kCall ? start : instruction.target.value_or(start);
    if (target > start && target < end) blocks.try_emplace(target);
    if (instruction.stops() && at + kInstructionSize < end)
      blocks.try_emplace(at + kInstructionSize);
  }
  return blocks;
}

PathsFromEntry::Blocks PathsFromEntry::visit_all(u64 start, u64 end) const {
  Blocks blocks = blocks_of(start, end);
  std::set<u64> open = {start};
  const auto go_to = [&](u64 next, const State& state, bool follows_call) {
    const auto block = blocks.find(next);
    if (block == blocks.end() || next == start) return;
    const std::optional<State> known = block->second;
    if (known && follows_call && known->path[kSp] != state.path[kSp]) return;
    known ? block->second->meet(state) : void(block->second = state);
    if (block->second != known) open.insert(next);
  };
  // Code that nothing reaches is taken to have the frame of a computed jump, or else of a call.
  std::optional<State> at_switch;
  std::optional<State> at_call;
  const auto visit = [&](u64 at) {
    const auto next = blocks.upper_bound(at);
    const u64 last = next == blocks.end() ? end : next->first;
    State state = *blocks[at];
    bool follows_call = false;
    for (; at < last; at += kInstructionSize) {
      const Instruction instruction = text_.instruction_at(at);
      if (state.path.enters_other_function(instruction)) return;
      state.path.apply(instruction);
      follows_call = instruction.flow == Flow::kCall;
      if (follows_call) {
        state.reach = std::min(state.reach, Reach::kPastCall);
        if (!at_call) at_call = state;
      } else if (instruction.target) {
        go_to(*instruction.target, state, false);
      } else if (instruction.flow == Flow::kJump &&
                 (!at_switch || at_switch->path.has_first_value(kSp))) {
        at_switch = state;
      }
      if (instruction.stops()) return;
    }
    go_to(last, state, follows_call);
  };

  for (auto unreached = blocks.begin(); unreached != blocks.end(); ++unreached) {
    const bool is_tail_call = !at_switch || (at_call && at_switch->path.has_first_value(kSp));
    if (const auto& guess = is_tail_call ? at_call : at_switch; guess && !unreached->second) {
      go_to(unreached->first, {guess->path, Reach::kGuessed}, false);
    }
    while (!open.empty()) visit(open.extract(open.begin()).value());
  }
  return blocks;
}

void PathsFromEntry::State::meet(const State& other) {
  const bool is_other_frame =
      path[kSp].is_sum_of(kSp) && other.path[kSp].is_sum_of(kSp) && path[kSp] != other.path[kSp];
  if (reach != other.reach && (is_other_frame || std::min(reach, other.reach) == Reach::kGuessed)) {
    if (other.reach > reach) *this = other;
    return;
  }
  reach = std::max(reach, other.reach);
  path.meet(other.path);
}

}  // namespace perfpipe::unwind::aarch64
