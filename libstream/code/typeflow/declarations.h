#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "code/typeflow/program.h"
#include "code/typeflow/state.h"

namespace perfpipe::typeflow {

// DWARF says that this register holds a typed pointer.
struct DeclaredPointer {
  std::string_view variable;
  disasm::Register reg = disasm::kNoRegister;
  Term term;
};

// DWARF puts this variable, or a piece of it, in the stack frame.
struct StackVariable {
  std::string_view name;
  const Type* type = nullptr;
  bool is_indirect = false;  // the slot holds its address
  Term start;
  u64 size = 0;
  u64 piece_offset = 0;

  bool covers(const Term& address) const {
    return address.is(Term::Base::kStack) && address.frame == start.frame &&
           static_cast<u64>(address.offset - start.offset) < size;
  }
  Place place_of(const Term& address) const {
    return {type, address.offset - start.offset + static_cast<i64>(piece_offset), address.stride};
  }
};

// This indexes by instruction what DWARF says of a function's registers and stack slots.
class Declarations {
 public:
  Declarations(Program& program, const types::FunctionScopes& function,
               const disasm::FlowGraph& graph);

  // The pointers of outer scopes come first.
  std::span<const DeclaredPointer* const> pointers_at(u32 instruction) const {
    return pointers_at_[instruction];
  }
  std::vector<StackVariable> stack_at(ElfAddress address, const State& state) const;

 private:
  struct InMemory {
    const types::Variable* variable;
    const types::Location* location;
  };

  std::deque<DeclaredPointer> pointers_;
  std::vector<std::vector<const DeclaredPointer*>> pointers_at_;
  std::vector<InMemory> in_memory_;
};

}  // namespace perfpipe::typeflow
