// Short forms of libdw's calls, for the files that read types and variables.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

#include "base/types.h"
#include "code/dwarf/die_walk.h"

namespace perfpipe::die {

inline int tag(Dwarf_Die die) { return dwarf_tag(&die); }
inline bool has(Dwarf_Die die, unsigned attribute) { return dwarf_hasattr(&die, attribute) != 0; }

// These three also look in the DIE's declaration and abstract origin.
inline std::string_view text(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  const char* value = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &found));
  return value != nullptr ? value : "";
}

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

// The constant or address that an operation pushes, which split DWARF keeps in a table.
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

}  // namespace perfpipe::die
