#include "code/typeflow/interpreter.h"

#include <bit>

namespace perfpipe::typeflow {
namespace {

using Base = Term::Base;

constexpr u64 kWord = sizeof(u64);
constexpr u64 kPageSize = 4096;
constexpr Usage kPointerLoad{.width = kWord};
// A callee is taken to write this far from a stack address that is in no variable.
constexpr u64 kTemporarySize = 64;

// A pointer does not survive in fewer than eight bytes, but indexes are taken not to overflow.
Term narrowed(const Term& term, u64 width) {
  if (width == kWord) return term;
  return width == sizeof(u32) && (term.is_number() || term.is(Base::kImage)) ? term : Term{};
}

bool contradict(const Term& a, const Term& b) {
  return a.type->has_members() && b.type->has_members() && refine(a, b) == b && refine(b, a) == a &&
         !same_type(*a.type, *b.type);
}

}  // namespace

Term address_of(const disasm::Memory& memory, const State& state, const Program& program) {
  if (memory.origin == disasm::Memory::Origin::kUnknown) return {};
  if (memory.origin == disasm::Memory::Origin::kImage) return Term::image(memory.displacement);
  Term sum = memory.base != disasm::kNoRegister ? state[memory.base] : Term::number(0);
  Term index = Term::number(0);
  if (memory.index != disasm::kNoRegister) index = state[memory.index];
  if (memory.has_vector_index) index = {};
  if (memory.scale != 1) index = index * Term::number(memory.scale);
  if (memory.origin == disasm::Memory::Origin::kThread) sum = sum + Term::image(0);

  const bool has_pointer = !sum.is_number() || !index.is_number();
  const i64 displacement = memory.displacement;
  return sum + (has_pointer ? Term::number(displacement) : program.constant(displacement)) + index;
}

void Interpreter::apply_declarations(u32 index, ElfAddress address) {
  std::array<const Term*, disasm::kRegisterCount> declared{};
  disasm::RegisterSet disputed = 0;
  for (const DeclaredPointer* pointer : declarations_.pointers_at(index)) {
    const disasm::Register reg = pointer->reg;
    const Term& tracked = state_[reg];
    // A null pointer shares its register with any other zero, and a stack address may be the frame.
    if ((tracked.is_number() && tracked.is_exact()) ||
        (tracked.is(Base::kStack) && pointer->term.offset != 0) || disasm::holds(disputed, reg)) {
      continue;
    }
    if (declared[reg] != nullptr && contradict(*declared[reg], pointer->term)) {
      disputed |= 1U << reg;
      state_.set(reg, {});
      continue;
    }
    const Term term = combine_with_declared(tracked, pointer->term, address);
    if (term != tracked) state_.set_with_copies(reg, term);
    if (term.type == pointer->term.type) declared[reg] = &pointer->term;
  }
}

// The address of a variable says more than a pointer's type does, unless the variable is only the
// storage for an object of another type.
Term Interpreter::combine_with_declared(const Term& tracked, const Term& declared, ElfAddress at) {
  if (declared.is(Base::kOneOf) && tracked.is_number() && !tracked.is_exact()) return declared;
  if (!declared.is(Base::kObject)) return tracked;
  const auto holds_it = [&](const Place& place) {
    return !declared.type->has_members() ||
           has_inside(*place.type, place.offset - declared.offset, *declared.type);
  };
  if (const auto global = program_.global_under(tracked); global && holds_it(global->second)) {
    return tracked;
  }
  if (tracked.is(Base::kStack)) {
    for (const StackVariable& variable : declarations_.stack_at(at, state_)) {
      if (variable.covers(tracked) && holds_it(variable.place_of(tracked))) return tracked;
    }
  }
  return refine(tracked, declared);
}

void Interpreter::execute(const disasm::Instruction& instruction) {
  switch (instruction.operation) {
    case disasm::Operation::kCall: return call(instruction);
    case disasm::Operation::kPush: {
      const Term term = read(instruction, 0);
      move_stack_pointer(-8);
      if (state_[disasm::kRsp].is(Base::kStack)) state_.store(state_[disasm::kRsp], kWord, term);
      return;
    }
    case disasm::Operation::kPop: {
      const Term term =
          state_[disasm::kRsp].is(Base::kStack) ? state_.slot(state_[disasm::kRsp]) : Term{};
      move_stack_pointer(8);
      if (instruction.operands[0].reg != disasm::kRsp) write(instruction, 0, term);
      return;
    }
    case disasm::Operation::kLeave:
      state_.set(disasm::kRsp, state_[disasm::kRbp]);
      move_stack_pointer(8);
      return state_.set(disasm::kRbp, {});
    case disasm::Operation::kExchange: {
      const Term first = read(instruction, 0);
      const Term second = read(instruction, 1);
      // Memory goes first, while the registers of its address are as they were.
      const size_t memory = instruction.operands[1].is_memory() ? 1 : 0;
      write(instruction, memory, memory == 0 ? second : first);
      return write(instruction, 1 - memory, memory == 0 ? first : second);
    }
    default: break;
  }
  if (instruction.operation != disasm::Operation::kOther &&
      instruction.operation < disasm::Operation::kCompare) {
    return write(instruction, 0, result_of(instruction));
  }
  if (instruction.writes_memory) {
    store(instruction, instruction.repeats ? ~u32{0} : instruction.memory->width, {});
  }
  for (disasm::Register reg = 0; reg < disasm::kRegisterCount; ++reg) {
    if (disasm::holds(instruction.written, reg)) state_.set(reg, {});
  }
}

Term Interpreter::result_of(const disasm::Instruction& instruction) {
  const disasm::Operand& to = instruction.operands[0];
  const disasm::Operand& from = instruction.operands[1];
  const bool is_with_itself = to.is_register() && to.reg == from.reg;
  switch (instruction.operation) {
    case disasm::Operation::kMove: return read(instruction, 1);
    case disasm::Operation::kConditionalMove:
      return meet(read(instruction, 0), read(instruction, 1));
    case disasm::Operation::kLoadAddress: return address_of(*instruction.memory, state_, program_);
    case disasm::Operation::kAdd: return read(instruction, 0) + read(instruction, 1);
    case disasm::Operation::kSubtract:
      return is_with_itself ? Term::number(0) : read(instruction, 0) - read(instruction, 1);
    case disasm::Operation::kNegate: return Term::number(0) - read(instruction, 0);
    case disasm::Operation::kMultiply: return read(instruction, 1) * read(instruction, 2);
    case disasm::Operation::kShiftLeft:
      if (!from.is_constant() || from.constant < 0 || from.constant >= 32) return {};
      return read(instruction, 0) * Term::number(i64{1} << from.constant);
    case disasm::Operation::kXor: return is_with_itself ? Term::number(0) : Term{};
    case disasm::Operation::kAnd:
    case disasm::Operation::kOr: return from.is_constant() ? masked(instruction) : Term{};
    default: return {};
  }
}

Term Interpreter::masked(const disasm::Instruction& instruction) {
  const Term term = read(instruction, 0);
  const i64 mask = instruction.operands[1].constant;
  if (instruction.operation == disasm::Operation::kOr) {
    // Compilers add with `or` where they know the low bits to be zero.
    const u64 lowest = u64{1} << std::min(std::countr_zero<u64>(term.offset | term.stride), 62);
    return term.is_number() && static_cast<u64>(mask) < lowest ? term + Term::number(mask) : Term{};
  }
  if (instruction.operands[0].reg == disasm::kRsp) {
    return Term::stack(0, static_cast<u32>(instruction.end()));
  }
  return Term{} * Term::number(i64{1} << std::min(std::countr_zero<u64>(mask), 32));
}

void Interpreter::call(const disasm::Instruction& instruction) {
  const Type* result = program_.callee_of(instruction).result;
  if (!instruction.target && result == nullptr) {
    const Term callee = read(instruction, 0);
    if (callee.is(Base::kObject) && callee.type->kind == Type::Kind::kFunction) {
      result = &program_.variables().target_of(*callee.type);
    }
  }
  state_.forget_across_call();
  state_.set(disasm::kRax, program_.returned_as(result));
}

void Interpreter::move_stack_pointer(i64 distance) {
  const Term& old = state_[disasm::kRsp];
  state_.set(disasm::kRsp,
             old.is(Base::kStack) ? Term::stack(old.offset + distance, old.frame) : Term{});
}

Term Interpreter::read(const disasm::Instruction& instruction, size_t operand) {
  const disasm::Operand& from = instruction.operands[operand];
  if (from.is_constant()) return program_.constant(from.constant);
  if (from.is_register()) return narrowed(state_[from.reg], from.width);
  if (!from.is_memory() || from.width != kWord) return {};
  return load(address_of(*instruction.memory, state_, program_), instruction.address);
}

void Interpreter::write(const disasm::Instruction& instruction, size_t operand, Term term) {
  const disasm::Operand& to = instruction.operands[operand];
  term = narrowed(term, to.width);
  const disasm::Register source = instruction.operation == disasm::Operation::kLoadAddress
                                      ? instruction.memory->base
                                      : instruction.operands[1].reg;
  if (to.reg == disasm::kRsp) {
    term = term.is(Base::kStack) && term.is_exact() ? Term::stack(term.offset, term.frame) : Term{};
  } else if (term.is(Base::kStack) && (source == disasm::kRsp || source == disasm::kRbp)) {
    term = take_stack_address(term, instruction.address);
  } else if (term.is(Base::kImage) && term.type == nullptr) {
    if (const auto global = program_.global_under(term)) {
      term.type = global->first.type;
      term.start = static_cast<i64>(global->first.address);
    }
  }
  if (to.is_register()) state_.set(to.reg, term);
  if (to.is_memory()) store(instruction, to.width, term);
}

void Interpreter::store(const disasm::Instruction& instruction, u64 width, const Term& term) {
  const Term address = address_of(*instruction.memory, state_, program_);
  const ElfAddress at = instruction.address;
  if (address.is(Base::kStack)) {
    state_.store(address, width, combine_with_declared(term, declared_on_stack(address, at), at));
  } else if (!address.is(Base::kImage)) {
    state_.forget_escaped_slots();
  }
}

Term Interpreter::take_stack_address(Term address, ElfAddress at) {
  address.anchor = address.offset;
  address.type = nullptr;
  size_t candidates = 0;
  for (const StackVariable& variable : declarations_.stack_at(at, state_)) {
    if (!variable.covers(address) || variable.is_indirect) continue;
    state_.escape(variable.start, variable.size);
    address.type = ++candidates == 1 ? variable.type : nullptr;
    address.start = variable.start.offset - static_cast<i64>(variable.piece_offset);
  }
  if (candidates == 0) state_.escape(address, kTemporarySize);
  return address;
}

Term Interpreter::declared_on_stack(const Term& address, ElfAddress at) {
  Hit hit;
  std::string_view name;
  for (const StackVariable& variable : declarations_.stack_at(at, state_)) {
    if (!variable.covers(address)) continue;
    if (name.empty()) name = variable.name;
    if (variable.is_indirect) return Term::pointer_to(*variable.type);
    hit = reconcile(hit, program_.layouts().in_variable(variable.place_of(address), kPointerLoad));
  }
  return program_.value_at(hit, name);
}

Term Interpreter::load(const Term& address, ElfAddress at) {
  Layouts& layouts = program_.layouts();
  if (address.is(Base::kObject)) {
    return program_.value_at(layouts.behind_pointer(address.place(), kPointerLoad), address.name);
  }
  if (address.is(Base::kStack)) {
    const Term stored = address.is_exact() ? state_.slot(address) : Term{};
    return combine_with_declared(stored, declared_on_stack(address, at), at);
  }
  // A load through a null pointer never happens, so it must not spoil what later rounds find.
  if (address.is_number() && address.is_exact() && static_cast<u64>(address.offset) < kPageSize) {
    return Term::number(0);
  }
  if (!address.is(Base::kImage)) return {};

  // The first word at the thread pointer is the thread pointer.
  if (address == Term::image(0)) return address;
  const std::string_view symbol =
      program_.image().symbol_in(ElfAddress{static_cast<u64>(address.offset)});
  if (!symbol.empty()) {
    const Type* type = program_.variables().type_of_symbol(symbol);
    Term pointer = type != nullptr ? Term::pointer_to(*type) : Term{};
    if (pointer.is(Base::kObject)) pointer.name = symbol;
    return pointer;
  }
  const auto global = program_.global_under(address);
  if (!global) return {};
  return program_.value_at(layouts.in_variable(global->second, kPointerLoad), global->first.name);
}

}  // namespace perfpipe::typeflow
