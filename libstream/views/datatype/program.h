#pragma once

#include <optional>

#include "base/hash.h"
#include "code/disasm/instruction.h"
#include "code/dwarf/cfi.h"
#include "code/types/variable_index.h"
#include "views/datatype/term.h"

namespace perfpipe::datatype {

// One x86-64 object with its DWARF, as the analysis of a function sees the rest of it.
class Program {
 public:
  // `debug_file` must have DWARF, and may be `file`.
  Program(elf::File& file, elf::File& debug_file);

  Bytes code_at(ElfAddress address) const { return file_.bytes_at(address); }
  const types::Links& links() const { return links_; }
  types::VariableIndex& variables() { return variables_; }
  Layouts& layouts() { return layouts_; }

  // The register that the CFA is found from at an address, with what it holds.
  std::optional<std::pair<disasm::Register, Term>> frame_register_at(ElfAddress address);
  // What a direct call, or one through the linker's tables, leads to.
  types::Callee callee_of(const disasm::Instruction& call);

  // A constant in code, which is an address if the file is not position-independent.
  Term constant(i64 value) const;
  // What a value of this type is known to be: a pointer, or any number. The type may be null.
  Term value_of(const Type* type);
  // The global that an address in the image lies in, and where in it.
  std::optional<std::pair<types::Global, Place>> global_under(const Term& address);

 private:
  types::Callee callee_through(const disasm::Instruction& jump);

  elf::File& file_;
  types::Links links_;
  types::VariableIndex variables_;
  dwarf::Cfi cfi_;
  Layouts layouts_;
  HashMap<u64, types::Callee> callees_;
};

}  // namespace perfpipe::datatype
