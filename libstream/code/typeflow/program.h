#pragma once

#include <optional>

#include "base/hash.h"
#include "code/disasm/flow_graph.h"
#include "code/dwarf/cfi.h"
#include "code/typeflow/term.h"
#include "code/types/variable_index.h"

namespace perfpipe::typeflow {

// A program is one x86-64 object with its DWARF. The analysis of a function asks it about the rest.
class Program final : public disasm::FlowHints {
 public:
  // `debug_file` must have DWARF, and may be `file`.
  Program(elf::File& file, elf::File& debug_file);

  Bytes code_at(ElfAddress address) const { return image_.bytes_at(address); }
  const elf::LoadedImage& image() const { return image_; }
  types::VariableIndex& variables() { return variables_; }
  Layouts& layouts() { return layouts_; }

  std::optional<disasm::CfaRule> cfa_rule_at(ElfAddress address) override;
  bool may_return(const disasm::Instruction& call) override { return callee_of(call).returns; }
  // A callee is known for a direct call, and for one through the PLT or GOT.
  types::Callee callee_of(const disasm::Instruction& call);

  // A constant in code may be an address, if the file is not position-independent.
  Term constant(i64 value) const;
  // A value of a pointer type is a typed pointer. With another type, or null, it is any number.
  Term value_of(const Type* type);
  // This is what a function with a result of that type, or null, leaves in rax.
  Term returned_as(const Type* type);
  // This is the value that a load finds at a hit. `holder` names what the hit lies in.
  Term value_at(const Hit& hit, std::string_view holder);
  // This finds the global that an address in the image lies in, and the place within it.
  std::optional<std::pair<types::Global, Place>> global_under(const Term& address);

 private:
  types::Callee callee_through(const disasm::Instruction& jump);

  elf::LoadedImage image_;
  types::VariableIndex variables_;
  dwarf::Cfi cfi_;
  Layouts layouts_;
  HashMap<u64, types::Callee> callees_;
};

}  // namespace perfpipe::typeflow
