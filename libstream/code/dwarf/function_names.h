#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"

namespace perfpipe::dwarf {

// Names the functions that DIEs stand for, so that an inlined one reads like a symbol.
class FunctionNames {
 public:
  // The mangled name where DWARF has one. Compilers leave it out for functions with internal
  // linkage, whose names are then put together from the scopes around them, in the demangler's
  // spelling. Empty if there is no name.
  std::string_view name_of(Dwarf_Die function, bool has_scopes);

 private:
  std::string qualified_name(Dwarf_Die die, int depth);
  std::optional<Dwarf_Die> parent_of(Dwarf_Die die);
  const std::vector<void*>& children_of(Dwarf_Die die);

  // The keys are the DIEs' places in memory, since offsets repeat between files.
  HashMap<void*, std::string_view> names_;
  HashMap<void*, std::vector<void*>> children_;
  std::deque<std::string> composed_;
};

}  // namespace perfpipe::dwarf
