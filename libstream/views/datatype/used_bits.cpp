#include "views/datatype/used_bits.h"

#include <algorithm>

namespace perfpipe::datatype {
namespace {

constexpr u64 kAll = ~u64{0};
// The instructions that extract or replace a bit-field lie within this many of its load.
constexpr size_t kReach = 16;

u64 low_bytes(u64 count) { return count >= sizeof(u64) ? kAll : (u64{1} << count * 8) - 1; }

u64 shifted_left(u64 bits, int distance) {
  if (distance <= -64 || distance >= 64) return 0;
  return distance >= 0 ? bits << distance : bits >> -distance;
}

// An operand's constant and extent, as they apply to the whole register.
u64 in_place(const disasm::Operand& operand, u64 bits) {
  return (bits & low_bytes(operand.width)) << (operand.is_high_byte ? 8 : 0);
}

// The bits that an instruction brings from memory into a register, if it is such a load. clang
// puts a mask in the register first, and loads with `and`.
std::optional<u64> loaded_bits(std::span<const disasm::Instruction> block, size_t index) {
  const disasm::Instruction& load = block[index];
  if (!load.operands[0].is_register() || !load.operands[1].is_memory()) return std::nullopt;
  if (load.operation == disasm::Operation::kMove) return kAll;
  if (load.operation != disasm::Operation::kAnd) return std::nullopt;
  for (size_t back = 1; back <= std::min(index, kReach); ++back) {
    const disasm::Instruction& earlier = block[index - back];
    if (!disasm::holds(earlier.written, load.operands[0].reg)) continue;
    if (earlier.operation != disasm::Operation::kMove || !earlier.operands[1].is_constant()) break;
    return earlier.operands[1].constant;
  }
  return std::nullopt;
}

bool stores_to(const disasm::Instruction& instruction, const disasm::Memory& memory) {
  return instruction.operation == disasm::Operation::kMove && instruction.operands[0].is_memory() &&
         instruction.operands[1].is_register() && instruction.memory->same_address(memory);
}

// For an instruction that masks memory itself.
u64 bits_of_mask(const disasm::Instruction& instruction) {
  const disasm::Operand& mask = instruction.operands[1];
  if (!mask.is_constant()) return kAll;
  switch (instruction.operation) {
    case disasm::Operation::kAnd: return ~mask.constant;
    case disasm::Operation::kOr:
    case disasm::Operation::kXor:
    case disasm::Operation::kTest: return mask.constant;
    default: return kAll;
  }
}

// The bits of the loaded value that each register still holds, unchanged and where they were.
void follow_kept_bits(const disasm::Instruction& instruction,
                      std::array<u64, disasm::kRegisterCount>& kept) {
  const disasm::Operand& to = instruction.operands[0];
  const disasm::Operand& from = instruction.operands[1];
  u64 result = 0;
  if (to.is_register()) {
    const u64 source = from.is_register() ? kept[from.reg] : 0;
    const u64 mask = from.is_constant() ? in_place(to, from.constant) : 0;
    const u64 cleared = from.is_constant() ? in_place(to, ~from.constant) : kAll;
    if (instruction.operation == disasm::Operation::kMove) result = source;
    if (instruction.operation == disasm::Operation::kAnd) result = kept[to.reg] & ~cleared;
    // What is merged in is taken to have been masked to its field.
    if (instruction.operation == disasm::Operation::kOr ||
        instruction.operation == disasm::Operation::kAdd) {
      result = (kept[to.reg] | source) & ~mask;
    }
    const auto& sum = instruction.memory;
    if (instruction.operation == disasm::Operation::kLoadAddress &&
        sum->base != disasm::kNoRegister && sum->displacement == 0) {
      result = kept[sum->base];
    }
  }
  for (disasm::Register reg = 0; reg < disasm::kRegisterCount; ++reg) {
    if (disasm::holds(instruction.written, reg))
      kept[reg] = to.is_register() && reg == to.reg ? result : 0;
  }
}

// For a load whose value is changed and stored back: the bits that change.
std::optional<u64> bits_replaced(std::span<const disasm::Instruction> from_load, u64 loaded) {
  const disasm::Instruction& load = from_load.front();
  std::array<u64, disasm::kRegisterCount> kept{};
  kept[load.operands[0].reg] = loaded;
  for (const disasm::Instruction& instruction : from_load.subspan(1)) {
    if (stores_to(instruction, *load.memory)) return ~kept[instruction.operands[1].reg];
    if (instruction.touches_memory() && instruction.memory->same_address(*load.memory)) break;
    follow_kept_bits(instruction, kept);
  }
  return std::nullopt;
}

bool mentions(const disasm::Instruction& instruction, disasm::Register reg) {
  const auto& memory = instruction.memory;
  return disasm::holds(instruction.written, reg) ||
         instruction.operation == disasm::Operation::kCall ||
         (memory && (memory->base == reg || memory->index == reg)) ||
         std::any_of(instruction.operands.begin(), instruction.operands.end(),
                     [reg](const disasm::Operand& operand) { return operand.reg == reg; });
}

// For a load that is only read: the bits that are left when its register is first put to use.
u64 bits_extracted(std::span<const disasm::Instruction> from_load, u64 loaded) {
  const disasm::Register reg = from_load.front().operands[0].reg;
  u64 bits = loaded & low_bytes(from_load.front().memory->width);
  int shift = 0;
  for (const disasm::Instruction& instruction : from_load.subspan(1)) {
    if (!mentions(instruction, reg)) continue;
    const disasm::Operand& to = instruction.operands[0];
    const disasm::Operand& from = instruction.operands[1];
    const disasm::Operation operation = instruction.operation;
    if (to.reg != reg) break;
    if (operation == disasm::Operation::kMove && from.reg == reg) {
      bits &= in_place(from, kAll);
      break;
    }
    if (!from.is_constant()) break;
    if (operation == disasm::Operation::kShiftLeft || operation == disasm::Operation::kShiftRight) {
      const int count = static_cast<int>(from.constant & 63);
      const int distance = operation == disasm::Operation::kShiftLeft ? count : -count;
      bits = in_place(to, shifted_left(in_place(to, bits), distance));
      shift += distance;
      continue;
    }
    if (operation == disasm::Operation::kAnd) bits &= ~in_place(to, ~from.constant);
    if (operation != disasm::Operation::kAnd) break;
  }
  // A shift to the right stops at the start of the field, whose end may be masked much later.
  return shifted_left(shift < 0 ? bits & -bits : bits, -shift);
}

u64 bits_of_store(std::span<const disasm::Instruction> block, size_t index) {
  const disasm::Memory& memory = *block[index].memory;
  for (size_t back = 1; back <= std::min(index, kReach); ++back) {
    const disasm::Instruction& earlier = block[index - back];
    if (stores_to(earlier, memory)) break;
    const auto loaded = loaded_bits(block, index - back);
    if (loaded && earlier.memory->same_address(memory)) {
      return bits_replaced(block.subspan(index - back, back + 1), *loaded).value_or(kAll);
    }
  }
  return kAll;
}

}  // namespace

u64 used_bits(std::span<const disasm::Instruction> block, size_t index) {
  const disasm::Instruction& instruction = block[index];
  if (const auto loaded = loaded_bits(block, index)) {
    const auto from_load = block.subspan(index, std::min(block.size() - index, kReach));
    const auto replaced = bits_replaced(from_load, *loaded);
    return replaced ? *replaced : bits_extracted(from_load, *loaded);
  }
  return stores_to(instruction, *instruction.memory) ? bits_of_store(block, index)
                                                     : bits_of_mask(instruction);
}

}  // namespace perfpipe::datatype
