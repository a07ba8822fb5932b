#include "stacks/unwind/x86_64/paths_to_return.h"

#include <dwarf.h>

#include <deque>
#include <span>
#include <utility>

namespace perfpipe::unwind::x86 {
namespace {

using disasm::Instruction;
using disasm::kRsp;
using disasm::Operation;

constexpr size_t kMostInstructions = 1 << 17;  // in one search
constexpr int kMostSearches = 16;              // for one address
constexpr int kMostDepth = 16;

// Whether the instruction of this length at the end of `code` starts with these bytes.
bool ends_with(Bytes code, Bytes opcode, size_t length) {
  return code.size() >= length && code.substr(code.size() - length).starts_with(opcode);
}

// A retpoline jumps by putting its target over a return address: mov [rsp], REGISTER.
bool ends_with_retpoline_store(Bytes code) {
  return (ends_with(code, "\x48\x89", 4) || ends_with(code, "\x4c\x89", 4)) &&
         (code[code.size() - 2] & 0xc7) == 0x04 && code.back() == '\x24';
}

// A pop, or add rsp, NUMBER.
bool ends_with_epilogue(Bytes code) {
  return (!code.empty() && (code.back() & 0xf8) == 0x58) || ends_with(code, "\x48\x83\xc4", 4) ||
         ends_with(code, "\x48\x81\xc4", 7);
}

bool goes_through_got(const Instruction& instruction) {
  return instruction.memory && instruction.memory->origin == disasm::Memory::Origin::kImage;
}

}  // namespace

std::optional<CfiRow> PathsToReturn::row_at(u64 address) {
  const Layout* layout = layout_at(address);
  if (layout == nullptr || !std::in_range<i32>(layout->offset)) return std::nullopt;
  CfiRow row = row_with_cfa(layout->base, static_cast<i32>(layout->offset));
  if (layout->slot) {
    const DwarfExpression cfa = {{DW_OP_bregx, layout->base, static_cast<u64>(*layout->slot)},
                                 {DW_OP_deref}};
    row.cfa_register = disasm::kNoRegister;
    row.unusual = std::make_shared<CfiRow::Unusual>(CfiRow::Unusual{cfa, {}});
  }
  add_saved_registers(layout->places, row);
  return row;
}

std::optional<CfiRow> PathsToReturn::row_in_call_before(u64 return_address) {
  const size_t length = length_of_call_ending(text_.before(return_address));
  return length > 0 ? row_at(return_address - length) : std::nullopt;
}

// A search that takes a path which the code never does is repeated without the step at fault.
const PathsToReturn::Layout* PathsToReturn::layout_at(u64 address) {
  for (int searches = 0; searches < kMostSearches && !layouts_.contains(address); ++searches) {
    lay_out(find_path(address));
  }
  const std::optional<Layout>& layout = layouts_[address];
  return layout ? &*layout : nullptr;
}

// The path is given backwards, from an address that has a layout. A call may never return, so paths
// without one come first.
std::vector<u64> PathsToReturn::find_path(u64 start) {
  HashMap<u64, u64> came_from = {{start, start}};
  std::deque<u64> open = {start};
  while (!open.empty() && came_from.size() < kMostInstructions) {
    const u64 at = open.back();
    open.pop_back();
    const auto instruction = layouts_.contains(at) ? std::nullopt : text_.instruction_at(at);
    if (const auto exit = instruction ? layout_of_exit(*instruction) : std::nullopt) {
      layouts_[at] = exit;
    }
    if (const auto known = layouts_.find(at); known != layouts_.end() && known->second) {
      std::vector<u64> path = {at};
      while (path.back() != start) path.push_back(came_from[path.back()]);
      return path;
    }
    if (!instruction) continue;

    const Operation operation = instruction->operation;
    const bool is_call = operation == Operation::kCall && !is_thunk_call(*instruction);
    const auto go_to = [&](ElfAddress next) {
      if (!came_from.emplace(static_cast<u64>(next), at).second) return;
      is_call ? open.push_front(static_cast<u64>(next)) : open.push_back(static_cast<u64>(next));
    };
    if (instruction->target && !is_call) go_to(*instruction->target);
    const bool stops = operation == Operation::kJump || operation == Operation::kTrap;
    if (is_call || (!stops && operation != Operation::kCall)) go_to(instruction->end());
  }
  for (const auto& [address, from] : came_from) layouts_.try_emplace(address);
  return {};
}

void PathsToReturn::lay_out(const std::vector<u64>& path) {
  if (path.empty()) return;
  Layout layout = *layouts_[path.front()];
  for (const u64 address : std::span(path).subspan(1)) {
    Instruction instruction = *text_.instruction_at(address);
    if (is_thunk_call(instruction)) instruction.operation = Operation::kPush;
    const bool is_possible =
        (instruction.operation != Operation::kCall || has_come_back(instruction, layout)) &&
        layout.undo(Effect(instruction));
    layouts_[address] = is_possible ? std::optional(layout) : std::nullopt;
    if (!is_possible) return;
  }
}

std::optional<PathsToReturn::Layout> PathsToReturn::layout_of_exit(
    const Instruction& instruction) const {
  const auto jump_with_words_pushed = [](i64 count) {
    Layout layout;
    layout.ends_in_return = false;
    layout.offset += count * CfiRow::kWordSize;
    return layout;
  };
  const Bytes before = text_.before(static_cast<u64>(instruction.address));
  if (instruction.operation == Operation::kReturn) {
    return ends_with_retpoline_store(before) ? jump_with_words_pushed(1) : Layout();
  }
  if (instruction.operation != Operation::kJump || instruction.target) return std::nullopt;
  // A lazy PLT entry pushes its number, and the header pushes once more, from the GOT.
  if (goes_through_got(instruction)) {
    return jump_with_words_pushed(ends_with(before, "\xff\x35", 6) ? 2 : 0);
  }
  // Any other computed jump may be that of a switch.
  return ends_with_epilogue(before) ? std::optional(jump_with_words_pushed(0)) : std::nullopt;
}

// The call of a retpoline or a return thunk never comes back: its target replaces the return
// address, or drops it by lea rsp, [rsp+8].
bool PathsToReturn::is_thunk_call(const Instruction& instruction) const {
  if (instruction.operation != Operation::kCall || !instruction.target) return false;
  const auto target = static_cast<u64>(*instruction.target);
  if (!text_.holds(target)) return false;
  const Bytes code = text_.bytes.substr(target - text_.address, 6);
  return code == "\x48\x8d\x64\x24\x08\xc3" ||
         (code.size() > 4 && code[4] == '\xc3' && ends_with_retpoline_store(code.substr(0, 4)));
}

// What follows a call that never returns is often the next function, and the path then shows a
// stack that is misaligned for a call. Compilers do that only for a local function that they know.
bool PathsToReturn::has_come_back(const Instruction& call, const Layout& after) {
  if (after.base != kRsp || after.slot || after.offset % 16 == 0) return true;
  if (!call.target) return !goes_through_got(call);
  if (!text_.holds(static_cast<u64>(*call.target))) return true;
  if (depth_ == kMostDepth) return false;
  ++depth_;
  const Layout* callee = layout_at(static_cast<u64>(*call.target));
  --depth_;
  return callee != nullptr && callee->ends_in_return;
}

std::optional<i64> PathsToReturn::Layout::from_cfa(Sum address) const {
  return !slot && address.base == base ? std::optional(address.offset - offset) : std::nullopt;
}

// Turns the layout after an instruction into that before it, if there is one.
bool PathsToReturn::Layout::undo(const Effect& effect) {
  if (const auto value = effect.value_of(base)) {
    base = value->base;
    (slot ? *slot : offset) += value->offset;
  } else if (effect.loaded && effect.loaded->reg == base && !slot) {
    base = effect.loaded->at.base;
    slot = effect.loaded->at.offset;
  } else {
    return false;
  }

  for (const disasm::Register reg : kCalleeSaved) {
    if (places[reg] != Place::kInRegister || !disasm::holds(effect.written, reg)) continue;
    const bool is_restored = effect.loaded && effect.loaded->reg == reg;
    places[reg] = is_restored ? place_at(from_cfa(effect.loaded->at)) : Place::kLost;
  }
  if (effect.stored) {
    const auto [source, at] = *effect.stored;
    if (from_cfa(at) == -CfiRow::kWordSize) return false;  // The return is really a jump.
    const Place place = place_at(from_cfa(at));
    for (const disasm::Register reg : kCalleeSaved) {
      if (places[reg] == place && place != Place::kLost) {
        places[reg] = reg == source ? Place::kInRegister : Place::kLost;
      }
    }
    if (at.base == base && at.offset == slot) {
      base = source;
      slot.reset();
    }
  }
  return base != disasm::kNoRegister && (base != kRsp || slot || offset >= CfiRow::kWordSize);
}

}  // namespace perfpipe::unwind::x86
