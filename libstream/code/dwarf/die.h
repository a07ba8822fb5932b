// These short forms of libdw's calls read DWARF's debugging information entries.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>

#include "base/types.h"

namespace perfpipe::die {

// Recursion over DIEs stops here: far beyond real programs, and well within the stack.
inline constexpr int kMaxDepth = 1024;
// A longer chain of origins can only be a loop.
inline constexpr int kMaxOrigins = 8;

inline int tag(Dwarf_Die die) { return dwarf_tag(&die); }
inline bool has(Dwarf_Die die, unsigned attribute) { return dwarf_hasattr(&die, attribute) != 0; }

// This follows a reference of the DIE itself, into this file or into dwz's shared one.
std::optional<Dwarf_Die> own_reference(Dwarf_Die die, unsigned attribute);
// A DIE's origin is the abstract instance or declaration that holds its other attributes.
std::optional<Dwarf_Die> origin_of(Dwarf_Die die);

// These three also look in the DIE's origins.
std::string_view text(Dwarf_Die die, unsigned attribute);

inline std::optional<u64> number(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &value) != 0) return {};
  return value;
}

inline std::optional<Dwarf_Die> reference(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &found), &target) == nullptr) {
    return {};
  }
  return target;
}

inline std::string_view name(Dwarf_Die die) { return text(die, DW_AT_name); }

// An operation may push a constant or address that split DWARF keeps in a separate table.
inline std::optional<u64> constant(Dwarf_Attribute attribute, const Dwarf_Op& op) {
  if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) return op.atom - DW_OP_lit0;
  if (op.atom == DW_OP_addr || (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts)) {
    return op.number;
  }
  if (op.atom != DW_OP_addrx && op.atom != DW_OP_GNU_addr_index && op.atom != DW_OP_constx &&
      op.atom != DW_OP_GNU_const_index) {
    return {};
  }
  Dwarf_Attribute entry;
  Dwarf_Word value = 0;
  if (dwarf_getlocation_attr(&attribute, &op, &entry) != 0) return {};
  if (dwarf_formaddr(&entry, &value) != 0 && dwarf_formudata(&entry, &value) != 0) return {};
  return value;
}

// libdw only moves forwards among children, so this ends on any input.
template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

}  // namespace perfpipe::die
