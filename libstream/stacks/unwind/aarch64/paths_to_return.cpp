#include "stacks/unwind/aarch64/paths_to_return.h"

#include <dwarf.h>

#include <deque>

#include "base/hash.h"
#include "stacks/unwind/aarch64/rows.h"

namespace perfpipe::unwind::aarch64 {
namespace {

// There is none unless the return address comes from a register or from the frame.
std::optional<CfiRow> row_before(const Path& path, Register link) {
  const Value cfa = path[kSp];
  const bool is_in_frame = (cfa.is_sum_of(kSp) || cfa.is_sum_of(kFp)) && cfa.offset >= 0;
  if (!is_in_frame) return std::nullopt;
  CfiRow row = row_with_cfa(cfa.base, cfa.offset);
  for (Register reg = kLr; reg >= kFirstCalleeSaved; --reg) {
    const Value value = path[reg == kLr ? link : reg];
    const bool is_saved = value.kind == Value::Kind::kWordAtSum && value.base == cfa.base &&
                          value.offset < cfa.offset && (value.base == kFp || value.offset >= 0);
    if (is_saved) {
      add_saved(row, reg, i64{value.offset} - cfa.offset);
    } else if (value == Value::first_of(value.base) && value.base < kSp) {
      if (value.base != reg) add_computed(row, reg, {{DW_OP_bregx, value.base}});
    } else if (reg == kLr) {
      return std::nullopt;
    } else {
      add_computed(row, reg, {});
    }
  }
  return row;
}

}  // namespace

// A call may never return, so paths without one come first.
std::optional<CfiRow> PathsToReturn::row_at(u64 address) const {
  constexpr size_t kMostInstructions = 1 << 15;
  HashMap<u64, bool> seen;
  std::deque<std::pair<u64, Path>> open = {{address, Path()}};
  while (!open.empty() && seen.size() < kMostInstructions) {
    auto [at, path] = open.back();
    open.pop_back();
    for (; seen.try_emplace(at).second; at += kInstructionSize) {
      const Instruction instruction = text_.instruction_at(at);
      if (path.enters_other_function(instruction)) break;
      path.apply(instruction);
      if (instruction.flow == Flow::kCall) {
        open.emplace_front(at + kInstructionSize, path);
        break;
      }
      if (instruction.target) open.emplace_back(*instruction.target, path);
      if (!instruction.stops()) continue;
      if (auto row = row_of_exit(path, instruction, at)) return row;
      break;
    }
  }
  return std::nullopt;
}

std::optional<CfiRow> PathsToReturn::row_in_call_before(u64 return_address) const {
  const u64 call = return_address - kInstructionSize;
  return text_.instruction_at(call).flow == Flow::kCall ? row_at(call) : std::nullopt;
}

std::optional<CfiRow> PathsToReturn::row_of_exit(Path path, const Instruction& exit,
                                                 u64 address) const {
  if (exit.flow == Flow::kReturn) return row_before(path, exit.through);
  if (exit.flow != Flow::kJump) return std::nullopt;
  // A PLT entry jumps through ldr x17, [x16, NUMBER]. Its header pushes x16 and x30 first.
  if (exit.through == 17 && is_preceded_by(address, 0xffc003ff, 0xf9400211, 3)) {
    if (is_preceded_by(address, ~0U, 0xa9bf7bf0, 4)) path.apply({.sum = {{kSp, kSp, 16}}});
    return row_before(path, kLr);
  }
  // Any other jump may stay in the function, unless the return address has been popped.
  const Value link = path[kLr];
  const bool is_popped = link.kind == Value::Kind::kWordAtSum && path[kSp].is_sum_of(link.base) &&
                         link.offset < path[kSp].offset;
  return is_popped ? row_before(path, kLr) : std::nullopt;
}

bool PathsToReturn::is_preceded_by(u64 address, u32 mask, u32 pattern, u64 reach) const {
  for (u64 back = 1; back <= reach; ++back) {
    if ((text_.word_at(address - back * kInstructionSize) & mask) == pattern) return true;
  }
  return false;
}

}  // namespace perfpipe::unwind::aarch64
