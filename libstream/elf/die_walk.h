#pragma once

#include <elfutils/libdw.h>

#include <string_view>

namespace perfpipe::elf {

// Recursion over DIEs stops here: far beyond real programs, and well within the stack.
inline constexpr int kDeepestDie = 1024;

// An attribute of the DIE or of what it is an instance of; empty if there is none.
inline std::string_view die_string(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

// Calls `visit(Dwarf_Die&)` for each child. libdw only moves forwards, so this ends on any input.
template <class Visit>
void for_each_child_die(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

}  // namespace perfpipe::elf
