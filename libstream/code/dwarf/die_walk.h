#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

namespace perfpipe::dwarf {

// Recursion over DIEs stops here: far beyond real programs, and well within the stack.
inline constexpr int kDeepestDie = 1024;
// A longer chain of origins can only be a loop.
inline constexpr int kMostOrigins = 8;

// The DIE that an attribute refers to, in this file or in dwz's shared one.
std::optional<Dwarf_Die> referenced_die(Dwarf_Die& die, unsigned name);

// The abstract instance or the declaration that a DIE takes its other attributes from.
std::optional<Dwarf_Die> origin_of(Dwarf_Die& die);

// An attribute of the DIE or of its origins; empty if there is none.
std::string_view die_string(Dwarf_Die die, unsigned name);

// Calls `visit(Dwarf_Die&)` for each child. libdw only moves forwards, so this ends on any input.
template <class Visit>
void for_each_child_die(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

}  // namespace perfpipe::dwarf
