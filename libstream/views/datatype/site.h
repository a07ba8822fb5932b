#pragma once

#include <vector>

#include "views/datatype/analysis.h"
#include "views/datatype/timing.h"

namespace perfpipe::datatype {

// A typed pointer among the registers of a memory operand.
struct Lead {
  std::string_view variable;  // empty if it was tracked
  disasm::Register reg = disasm::kNoRegister;
  Term pointer;
  Term address;  // of the operand, given that pointer
};

struct Access {
  disasm::Memory memory;
  Usage usage;
  Term address;
  std::vector<Lead> leads;
};

// All that the code tells about the samples at one address. It is worked out once; a sample's own
// address and registers do the rest.
struct Site {
  Why why = Why::kNone;
  ElfAddress ip{};
  disasm::Instruction instruction;  // the one that made the access
  bool is_exact = false;            // that instruction is the sampled one
  std::vector<Access> accesses;
  std::vector<StackVariable> stack_variables;
  Term stack_pointer;
  Term frame_pointer;
};

Site study(const Analysis& analysis, ElfAddress ip, Timing timing, const Log& log);

}  // namespace perfpipe::datatype
