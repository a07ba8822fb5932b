#include "stacks/unwind/x86_64/frame_layout.h"

#include <dwarf.h>

namespace perfpipe::unwind::x86 {
namespace {

using disasm::Instruction;
using disasm::kNoRegister;
using disasm::kRbp;
using disasm::kRsp;
using disasm::Operation;
using disasm::Register;

Register whole_register(const disasm::Operand& operand) {
  return operand.is_register() && operand.width == 8 ? operand.reg : kNoRegister;
}

std::optional<Sum> address_in(const Instruction& instruction) {
  const auto& memory = instruction.memory;
  const bool is_plain = memory && memory->origin == disasm::Memory::Origin::kZero &&
                        memory->base != kNoRegister && memory->index == kNoRegister;
  return is_plain ? std::optional(Sum{memory->base, memory->displacement}) : std::nullopt;
}

// The bytes that a ModRM byte and its followers take.
size_t operand_length(Bytes operand) {
  const unsigned mode = static_cast<u8>(operand[0]) >> 6;
  const unsigned base = operand[0] & 7;
  if (mode == 3) return 1;
  const bool has_index = base == 4;
  if (has_index && operand.size() < 2) return 0;
  const bool has_no_base = mode == 0 && (has_index ? operand[1] & 7 : base) == 5;
  const size_t displacement = mode == 2 || has_no_base ? 4 : mode;
  return (has_index ? 2 : 1) + displacement;
}

}  // namespace

std::optional<Instruction> Text::instruction_at(u64 at) const {
  if (!holds(at) || bytes[at - address] == '\xcc') return std::nullopt;
  return disasm::decode(bytes.substr(at - address), ElfAddress{at});
}

Place place_at(std::optional<i64> from_cfa) {
  if (!from_cfa || *from_cfa % CfiRow::kWordSize != 0) return Place::kLost;
  const i64 words = *from_cfa / CfiRow::kWordSize;
  return words < -1 && words > -CfiRow::Saved::kReach ? static_cast<Place>(words) : Place::kLost;
}

Effect::Effect(const Instruction& instruction) : written(instruction.written) {
  const Register first = whole_register(instruction.operands[0]);
  const Register second = whole_register(instruction.operands[1]);
  const auto address = address_in(instruction);
  switch (instruction.operation) {
    case Operation::kPush:
      stack_pointer = {kRsp, -8};
      stored = {first, {kRsp, -8}};
      break;
    case Operation::kPop:
      if (first != kRsp) stack_pointer = {kRsp, 8};
      if (first != kNoRegister) loaded = {first, {kRsp, 0}};
      break;
    case Operation::kLeave:
      stack_pointer = {kRbp, 8};
      loaded = {kRbp, {kRbp, 0}};
      break;
    case Operation::kCall:
      written = static_cast<disasm::RegisterSet>(~(1U << kRsp));
      for (const Register reg : kCalleeSaved) written &= ~(1U << reg);
      break;
    case Operation::kAdd:
    case Operation::kSubtract:
      if (first != kNoRegister && instruction.operands[1].is_constant()) {
        const i64 amount = instruction.operands[1].constant;
        assigned = {first, {first, instruction.operation == Operation::kAdd ? amount : -amount}};
      }
      break;
    case Operation::kLoadAddress:
      if (first != kNoRegister && address) assigned = {first, *address};
      break;
    case Operation::kMove:
      if (first != kNoRegister && second != kNoRegister) assigned = {first, {second, 0}};
      if (!address || instruction.memory->width != 8) break;
      (instruction.writes_memory ? stored : loaded) = {instruction.writes_memory ? second : first,
                                                       *address};
      break;
    default: break;
  }
}

std::optional<Sum> Effect::value_of(Register reg) const {
  if (!disasm::holds(written, reg)) return Sum{reg, 0};
  if (assigned && assigned->reg == reg) return assigned->at;
  return reg == kRsp ? stack_pointer : std::nullopt;
}

CfiRow row_with_cfa(u8 base, i32 offset) {
  CfiRow row;
  row.cfa_register = base;
  row.cfa_offset = offset;
  row.return_column = kReturnColumn;
  row.saved[row.saved_count++] = {kReturnColumn, -1};
  return row;
}

void add_saved_registers(const Places& places, CfiRow& row) {
  CfiRow::Unusual unusual = row.unusual ? *row.unusual : CfiRow::Unusual();
  for (const Register reg : kCalleeSaved) {
    if (places[reg] == Place::kLost) {
      unusual.registers.push_back({reg, {}});  // An empty expression has no value.
    } else if (places[reg] != Place::kInRegister) {
      row.saved[row.saved_count++] = {reg, static_cast<std::int16_t>(places[reg])};
    }
  }
  if (!unusual.registers.empty()) row.unusual = std::make_shared<CfiRow::Unusual>(unusual);
}

bool has_record_at(const CfiRow& row, u8 frame_pointer, i32 word_size) {
  if (!row.unusual || row.unusual->cfa.empty()) {
    return row.cfa_register == frame_pointer && row.cfa_offset == 2 * word_size;
  }
  // A function that realigns the stack keeps the CFA in its frame, and copies the return address.
  return row.unusual->cfa.front().code == DW_OP_breg0 + frame_pointer;
}

size_t length_of_call_ending(Bytes before) {
  constexpr size_t kLongestIndirect = 7;
  if (before.size() >= kDirectCallSize && before[before.size() - kDirectCallSize] == '\xe8')
    return kDirectCallSize;
  for (size_t length = 2; length <= std::min(kLongestIndirect, before.size()); ++length) {
    const Bytes call = before.substr(before.size() - length);
    const bool is_call = call[0] == '\xff' && (call[1] & 0x38) == 0x10;
    if (is_call && 1 + operand_length(call.substr(1)) == length) return length;
  }
  return 0;
}

}  // namespace perfpipe::unwind::x86
