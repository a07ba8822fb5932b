#pragma once

#include <map>
#include <memory>

#include "code/objects/binary.h"
#include "views/datatype/site.h"

namespace perfpipe::datatype {

// This analyses each function and each address of one binary once.
class TypedBinary {
 public:
  TypedBinary(objects::Binary& binary, const Log& log);

  objects::Binary& binary() const { return binary_; }
  // There is a program only if this is Why::kNone.
  Why why() const { return why_; }
  Program& program() const { return *program_; }

  // The result is null if no DWARF describes the code.
  const Site* site_at(ElfAddress ip, Timing timing);

 private:
  objects::Binary& binary_;
  const Log& log_;
  Why why_ = Why::kNone;
  std::unique_ptr<Program> program_;
  std::map<const types::FunctionScopes*, typeflow::Analysis> functions_;
  std::map<std::pair<ElfAddress, Timing>, Site> sites_;
};

}  // namespace perfpipe::datatype
