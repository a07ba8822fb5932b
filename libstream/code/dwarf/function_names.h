#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"

namespace perfpipe::dwarf {

// This names the functions that DIEs stand for, so that an inlined one reads like a symbol.
class FunctionNames {
 public:
  // The name is the mangled one where DWARF has it. Compilers leave that out for functions with
  // internal linkage, whose names are then put together from the scopes around them, in the
  // demangler's spelling. It is empty if the function has no name.
  std::string_view name_of(Dwarf_Die function, bool has_scopes);

 private:
  std::string qualified_name(Dwarf_Die die, int depth);
  std::string closure_name(Dwarf_Die closure);
  std::string with_closures_numbered(std::string_view symbol, Dwarf_Die function);
  std::optional<Dwarf_Die> parent_of(Dwarf_Die die);
  const std::vector<void*>& children_of(Dwarf_Die die);

  // The keys are the DIEs' places in memory, since offsets repeat between files.
  HashMap<void*, std::string_view> names_;
  HashMap<void*, std::vector<void*>> children_;
  std::deque<std::string> composed_;
};

}  // namespace perfpipe::dwarf
