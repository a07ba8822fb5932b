#include "code/dwarf/die.h"

namespace perfpipe::die {

std::optional<Dwarf_Die> own_reference(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&die, name, &attribute) == nullptr) return std::nullopt;
  // libdw 0.188 looks DWARF 5's form up in the wrong file. GNU's older one is stored the same way.
  if (attribute.form == DW_FORM_ref_sup4) attribute.form = DW_FORM_GNU_ref_alt;
  Dwarf_Die target;
  if (dwarf_formref_die(&attribute, &target) == nullptr) return std::nullopt;
  return target;
}

std::optional<Dwarf_Die> origin_of(Dwarf_Die die) {
  const std::optional<Dwarf_Die> origin = own_reference(die, DW_AT_abstract_origin);
  return origin ? origin : own_reference(die, DW_AT_specification);
}

std::string_view text(Dwarf_Die die, unsigned name) {
  for (int hop = 0; hop < kMaxOrigins; ++hop) {
    Dwarf_Attribute attribute;
    if (const char* value = dwarf_formstring(dwarf_attr(&die, name, &attribute))) return value;
    const std::optional<Dwarf_Die> origin = origin_of(die);
    if (!origin) break;
    die = *origin;
  }
  return "";
}

}  // namespace perfpipe::die
