#pragma once

#include <vector>

#include "code/typeflow/analysis.h"
#include "views/datatype/explanation.h"
#include "views/datatype/timing.h"

namespace perfpipe::datatype {

using typeflow::Hit;
using typeflow::Part;
using typeflow::Program;
using typeflow::Term;
using types::Type;

// A register of a memory operand holds this typed pointer.
struct TypedPointer {
  std::string_view variable;  // empty if it was tracked
  disasm::Register reg = disasm::kNoRegister;
  Term value;
  Term address;  // of the operand, given that pointer
};

struct Access {
  disasm::Memory memory;
  typeflow::Usage usage;
  Term address;
  std::vector<TypedPointer> pointers;
};

// A site is all that the code tells about the samples at one address. It is worked out once; a
// sample's own address and registers do the rest.
struct Site {
  Why why = Why::kNone;
  ElfAddress ip{};
  disasm::Instruction instruction;  // the one that made the access
  bool is_exact = false;            // that instruction is the sampled one
  std::vector<Access> accesses;
  std::vector<typeflow::StackVariable> stack_variables;
  Term stack_pointer;
  Term frame_pointer;
};

Site analyse_site(const typeflow::Analysis& analysis, ElfAddress ip, Timing timing, const Log& log);

}  // namespace perfpipe::datatype
