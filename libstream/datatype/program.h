#pragma once

#include <optional>

#include "base/hash.h"
#include "datatype/instruction.h"
#include "datatype/term.h"
#include "elf/cfi.h"
#include "elf/variable_index.h"

namespace perfpipe::datatype {

// One x86-64 object with its DWARF, as the analysis of a function sees the rest of it.
class Program {
 public:
  // `debug_file` must have DWARF, and may be `file`.
  Program(elf::File& file, elf::File& debug_file);

  Bytes code_at(ElfAddress address) const { return file_.bytes_at(address); }
  const elf::Links& links() const { return links_; }
  elf::VariableIndex& variables() { return variables_; }
  Layouts& layouts() { return layouts_; }

  // The register that the CFA is found from at an address, with what it holds.
  std::optional<std::pair<Register, Term>> frame_register_at(ElfAddress address);
  // What a direct call, or one through the linker's tables, leads to.
  elf::Callee callee_of(const Instruction& call);

  // A constant in code, which is an address if the file is not position-independent.
  Term constant(i64 value) const;
  // What a value of this type is known to be: a pointer, or any number. The type may be null.
  Term value_of(const Type* type);
  // The global that an address in the image lies in, and where in it.
  std::optional<std::pair<elf::Global, Place>> global_under(const Term& address);

 private:
  elf::Callee callee_through(const Instruction& jump);

  elf::File& file_;
  elf::Links links_;
  elf::VariableIndex variables_;
  elf::Cfi cfi_;
  Layouts layouts_;
  HashMap<u64, elf::Callee> callees_;
};

}  // namespace perfpipe::datatype
