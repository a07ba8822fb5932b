#pragma once

#include "code/typeflow/declarations.h"

namespace perfpipe::typeflow {

Term address_of(const disasm::Memory& memory, const State& state, const Program& program);

// The interpreter applies instructions, and what DWARF says between them, to a state.
class Interpreter {
 public:
  Interpreter(Program& program, const Declarations& declarations, State& state)
      : program_(program), declarations_(declarations), state_(state) {}

  // The state takes in the pointers that DWARF declares just before an instruction.
  void apply_declarations(u32 index, ElfAddress address);
  void execute(const disasm::Instruction& instruction);

 private:
  Term result_of(const disasm::Instruction& instruction);
  Term masked(const disasm::Instruction& instruction);
  void call(const disasm::Instruction& instruction);
  void move_stack_pointer(i64 distance);

  Term read(const disasm::Instruction& instruction, size_t operand);
  void write(const disasm::Instruction& instruction, size_t operand, Term term);
  Term load(const Term& address, ElfAddress at);
  void store(const disasm::Instruction& instruction, u64 width, const Term& term);
  Term declared_on_stack(const Term& address, ElfAddress at);
  Term take_stack_address(Term address, ElfAddress at);
  Term combine_with_declared(const Term& tracked, const Term& declared, ElfAddress at);

  Program& program_;
  const Declarations& declarations_;
  State& state_;
};

}  // namespace perfpipe::typeflow
