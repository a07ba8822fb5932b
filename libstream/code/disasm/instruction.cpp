#include "code/disasm/instruction.h"

#include <Zydis/Zydis.h>

namespace perfpipe::disasm {
namespace {

constexpr ZydisMachineMode kMode = ZYDIS_MACHINE_MODE_LONG_64;

Register general_register(ZydisRegister reg) {
  constexpr std::array<Register, kRegisterCount> kByEncoding{0, 2, 1,  3,  7,  6,  4,  5,
                                                             8, 9, 10, 11, 12, 13, 14, 15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(kMode, reg);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return kNoRegister;
  return kByEncoding[whole - ZYDIS_REGISTER_RAX];
}

Operation operation_of(const ZydisDecodedInstruction& decoded) {
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return Operation::kMove;
    case ZYDIS_MNEMONIC_XCHG: return Operation::kExchange;
    case ZYDIS_MNEMONIC_LEA: return Operation::kLoadAddress;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_INC: return Operation::kAdd;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_DEC: return Operation::kSubtract;
    case ZYDIS_MNEMONIC_NEG: return Operation::kNegate;
    case ZYDIS_MNEMONIC_IMUL:
      return decoded.operand_count_visible > 1 ? Operation::kMultiply : Operation::kOther;
    case ZYDIS_MNEMONIC_SHL: return Operation::kShiftLeft;
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR: return Operation::kShiftRight;
    case ZYDIS_MNEMONIC_AND: return Operation::kAnd;
    case ZYDIS_MNEMONIC_OR: return Operation::kOr;
    case ZYDIS_MNEMONIC_XOR: return Operation::kXor;
    case ZYDIS_MNEMONIC_CMP: return Operation::kCompare;
    case ZYDIS_MNEMONIC_TEST: return Operation::kTest;
    case ZYDIS_MNEMONIC_LEAVE: return Operation::kLeave;
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT: return Operation::kTrap;
    case ZYDIS_MNEMONIC_INT3: return Operation::kNothing;
    default: break;
  }
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_CMOV: return Operation::kConditionalMove;
    case ZYDIS_CATEGORY_PUSH: return Operation::kPush;
    case ZYDIS_CATEGORY_POP: return Operation::kPop;
    case ZYDIS_CATEGORY_CALL: return Operation::kCall;
    case ZYDIS_CATEGORY_RET: return Operation::kReturn;
    case ZYDIS_CATEGORY_UNCOND_BR: return Operation::kJump;
    case ZYDIS_CATEGORY_COND_BR: return Operation::kBranch;
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH: return Operation::kNothing;
    default: return Operation::kOther;
  }
}

Memory memory_of(const ZydisDecodedInstruction& decoded, const ZydisDecodedOperand& operand,
                 ElfAddress next) {
  Memory memory;
  memory.base = general_register(operand.mem.base);
  memory.index = general_register(operand.mem.index);
  memory.scale = std::max<u8>(operand.mem.scale, 1);
  memory.has_vector_index = operand.mem.type == ZYDIS_MEMOP_TYPE_VSIB;
  memory.is_float = operand.element_count == 1 &&
                    operand.element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
                    operand.element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80;
  memory.width = std::max(operand.size / 8, 1);
  memory.displacement = operand.mem.disp.value;
  if (operand.mem.base == ZYDIS_REGISTER_RIP) {
    memory.origin = Memory::Origin::kImage;
    memory.displacement += static_cast<i64>(next);
  }
  if (operand.mem.segment == ZYDIS_REGISTER_FS) memory.origin = Memory::Origin::kThread;
  if (operand.mem.segment == ZYDIS_REGISTER_GS || decoded.address_width != 64) {
    memory.origin = Memory::Origin::kUnknown;
  }
  return memory;
}

// What the operand does to registers, memory and control flow is noted in `instruction`.
Operand read_operand(const ZydisDecodedInstruction& decoded, const ZydisDecodedOperand& from,
                     Instruction& instruction) {
  const bool is_written = (from.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  Operand operand;
  operand.width = from.size / 8;
  if (from.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    operand.reg = general_register(from.reg.value);
    if (operand.reg == kNoRegister) return operand;
    operand.kind = Operand::Kind::kRegister;
    operand.is_high_byte =
        from.reg.value >= ZYDIS_REGISTER_AH && from.reg.value <= ZYDIS_REGISTER_BH;
    if (is_written) instruction.written |= 1U << operand.reg;
  } else if (from.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    operand.kind = Operand::Kind::kConstant;
    operand.constant = from.imm.value.s;
    if (from.imm.is_relative != 0) {
      instruction.target = ElfAddress{static_cast<u64>(instruction.end()) + from.imm.value.u};
    }
  } else if (from.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    const bool is_hidden = from.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (is_hidden && instruction.uses_stack()) return operand;
    operand.kind = Operand::Kind::kMemory;
    auto& memory = instruction.memory ? instruction.other_memory : instruction.memory;
    memory = memory_of(decoded, from, instruction.end());
    memory->is_written = is_written;
    instruction.writes_memory |= is_written;
    // String instructions step their pointers.
    if (is_hidden && memory->base != kNoRegister) instruction.written |= 1U << memory->base;
  }
  return operand;
}

}  // namespace

std::string_view name_of(Register reg) {
  constexpr std::array<std::string_view, kRegisterCount> kNames{
      "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
      "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
  return reg < kRegisterCount ? kNames[reg] : "none";
}

unsigned perf_number_of(Register reg) {
  constexpr std::array<u8, 8> kFirstEight{0, 3, 2, 1, 4, 5, 6, 7};
  return reg < kFirstEight.size() ? kFirstEight[reg] : reg + 8;
}

std::optional<Instruction> decode(Bytes code, ElfAddress address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, kMode, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data()))) {
    return std::nullopt;
  }

  Instruction instruction;
  instruction.address = address;
  instruction.length = decoded.length;
  instruction.operation = operation_of(decoded);
  if (instruction.operation == Operation::kNothing) return instruction;
  instruction.repeats = (decoded.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
                                               ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  for (size_t i = 0; i < decoded.operand_count; ++i) {
    const Operand operand = read_operand(decoded, operands[i], instruction);
    if (i < instruction.operands.size()) instruction.operands[i] = operand;
  }

  auto& [first, second, third] = instruction.operands;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_INC || decoded.mnemonic == ZYDIS_MNEMONIC_DEC) {
    second = {.kind = Operand::Kind::kConstant, .width = first.width, .constant = 1};
  }
  if (instruction.operation == Operation::kMultiply && !third.is_constant()) third = first;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL) instruction.written |= 1U << kRax;
  return instruction;
}

}  // namespace perfpipe::disasm
