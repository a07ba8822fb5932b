#include "code/disasm/used_bits.h"

#include <algorithm>

namespace perfpipe::disasm {
namespace {

constexpr u64 kAll = ~u64{0};
// The instructions that extract or replace a bit-field lie within this many of its load.
constexpr size_t kReach = 16;

u64 low_bytes(u64 count) { return count >= sizeof(u64) ? kAll : (u64{1} << count * 8) - 1; }

u64 shifted_left(u64 bits, int distance) {
  if (distance <= -64 || distance >= 64) return 0;
  return distance >= 0 ? bits << distance : bits >> -distance;
}

// These give an operand's constant and mask as they apply to the whole register.
u64 in_place(const Operand& operand, u64 bits) {
  return (bits & low_bytes(operand.width)) << (operand.is_high_byte ? 8 : 0);
}

// If the instruction loads a register, this gives the bits that it brings from memory. clang puts a
// mask in the register first, and loads with `and`.
std::optional<u64> loaded_bits(std::span<const Instruction> block, size_t index) {
  const Instruction& load = block[index];
  if (!load.operands[0].is_register() || !load.operands[1].is_memory()) return std::nullopt;
  if (load.operation == Operation::kMove) return kAll;
  if (load.operation != Operation::kAnd) return std::nullopt;
  for (size_t back = 1; back <= std::min(index, kReach); ++back) {
    const Instruction& earlier = block[index - back];
    if (!holds(earlier.written, load.operands[0].reg)) continue;
    if (earlier.operation != Operation::kMove || !earlier.operands[1].is_constant()) break;
    return earlier.operands[1].constant;
  }
  return std::nullopt;
}

bool stores_to(const Instruction& instruction, const Memory& memory) {
  return instruction.operation == Operation::kMove && instruction.operands[0].is_memory() &&
         instruction.operands[1].is_register() && instruction.memory->same_address(memory);
}

// This handles an instruction that applies its mask directly to memory.
u64 bits_of_mask(const Instruction& instruction) {
  const Operand& mask = instruction.operands[1];
  if (!mask.is_constant()) return kAll;
  switch (instruction.operation) {
    case Operation::kAnd: return ~mask.constant;
    case Operation::kOr:
    case Operation::kXor:
    case Operation::kTest: return mask.constant;
    default: return kAll;
  }
}

// This tracks which bits of the loaded value each register still holds, unchanged and unmoved.
void follow_kept_bits(const Instruction& instruction, std::array<u64, kRegisterCount>& kept) {
  const Operand& to = instruction.operands[0];
  const Operand& from = instruction.operands[1];
  u64 result = 0;
  if (to.is_register()) {
    const u64 source = from.is_register() ? kept[from.reg] : 0;
    const u64 mask = from.is_constant() ? in_place(to, from.constant) : 0;
    const u64 cleared = from.is_constant() ? in_place(to, ~from.constant) : kAll;
    if (instruction.operation == Operation::kMove) result = source;
    if (instruction.operation == Operation::kAnd) result = kept[to.reg] & ~cleared;
    // What is merged in is taken to have been masked to its field.
    if (instruction.operation == Operation::kOr || instruction.operation == Operation::kAdd) {
      result = (kept[to.reg] | source) & ~mask;
    }
    const auto& sum = instruction.memory;
    if (instruction.operation == Operation::kLoadAddress && sum->base != kNoRegister &&
        sum->displacement == 0) {
      result = kept[sum->base];
    }
  }
  for (Register reg = 0; reg < kRegisterCount; ++reg) {
    if (holds(instruction.written, reg)) kept[reg] = to.is_register() && reg == to.reg ? result : 0;
  }
}

// Where a loaded value is changed and stored back, the bits that change are the used ones.
std::optional<u64> bits_replaced(std::span<const Instruction> from_load, u64 loaded) {
  const Instruction& load = from_load.front();
  std::array<u64, kRegisterCount> kept{};
  kept[load.operands[0].reg] = loaded;
  for (const Instruction& instruction : from_load.subspan(1)) {
    if (stores_to(instruction, *load.memory)) return ~kept[instruction.operands[1].reg];
    if (instruction.touches_memory() && instruction.memory->same_address(*load.memory)) break;
    follow_kept_bits(instruction, kept);
  }
  return std::nullopt;
}

bool mentions(const Instruction& instruction, Register reg) {
  const auto& memory = instruction.memory;
  return holds(instruction.written, reg) || instruction.operation == Operation::kCall ||
         (memory && (memory->base == reg || memory->index == reg)) ||
         std::any_of(instruction.operands.begin(), instruction.operands.end(),
                     [reg](const Operand& operand) { return operand.reg == reg; });
}

// Where a loaded value is only read, the used bits are those left at its register's first use.
u64 bits_extracted(std::span<const Instruction> from_load, u64 loaded) {
  const Register reg = from_load.front().operands[0].reg;
  u64 bits = loaded & low_bytes(from_load.front().memory->width);
  int shift = 0;
  for (const Instruction& instruction : from_load.subspan(1)) {
    if (!mentions(instruction, reg)) continue;
    const Operand& to = instruction.operands[0];
    const Operand& from = instruction.operands[1];
    const Operation operation = instruction.operation;
    if (to.reg != reg) break;
    if (operation == Operation::kMove && from.reg == reg) {
      bits &= in_place(from, kAll);
      break;
    }
    if (!from.is_constant()) break;
    if (operation == Operation::kShiftLeft || operation == Operation::kShiftRight) {
      const int count = static_cast<int>(from.constant & 63);
      const int distance = operation == Operation::kShiftLeft ? count : -count;
      bits = in_place(to, shifted_left(in_place(to, bits), distance));
      shift += distance;
      continue;
    }
    if (operation == Operation::kAnd) bits &= ~in_place(to, ~from.constant);
    if (operation != Operation::kAnd) break;
  }
  // A shift to the right stops at the start of the field, whose end may be masked much later.
  return shifted_left(shift < 0 ? bits & -bits : bits, -shift);
}

u64 bits_of_store(std::span<const Instruction> block, size_t index) {
  const Memory& memory = *block[index].memory;
  for (size_t back = 1; back <= std::min(index, kReach); ++back) {
    const Instruction& earlier = block[index - back];
    if (stores_to(earlier, memory)) break;
    const auto loaded = loaded_bits(block, index - back);
    if (loaded && earlier.memory->same_address(memory)) {
      return bits_replaced(block.subspan(index - back, back + 1), *loaded).value_or(kAll);
    }
  }
  return kAll;
}

}  // namespace

u64 used_bits(std::span<const Instruction> block, size_t index) {
  const Instruction& instruction = block[index];
  if (const auto loaded = loaded_bits(block, index)) {
    const auto from_load = block.subspan(index, std::min(block.size() - index, kReach));
    const auto replaced = bits_replaced(from_load, *loaded);
    return replaced ? *replaced : bits_extracted(from_load, *loaded);
  }
  return stores_to(instruction, *instruction.memory) ? bits_of_store(block, index)
                                                     : bits_of_mask(instruction);
}

}  // namespace perfpipe::disasm
