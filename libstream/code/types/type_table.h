#pragma once

#include <deque>

#include "code/types/catalog.h"
#include "code/types/type.h"

namespace perfpipe::types {

// The table makes each type once. What a pointer points to is made only on request, since pointers
// lead to most of a program's types.
class TypeTable {
 public:
  explicit TypeTable(Catalog& catalog) : catalog_(catalog) {}

  // For a function, this is the type that it returns.
  const Type& type_of(Dwarf_Die owner) { return type_of(owner, 0); }
  const Type& defined_by(Dwarf_Die die) { return get(die, 0); }
  // The target is what a pointer points to, or what a function type returns.
  const Type& target_of(const Type& type);

 private:
  Type& type_of(Dwarf_Die owner, int depth);
  Type& get(Dwarf_Die die, int depth);
  Type& make(Dwarf_Die die, int depth);
  void add_members(Type& type, Dwarf_Die die, int depth);
  void add_member(Type& type, Dwarf_Die die, int depth);
  void add_variants(Type& type, Dwarf_Die variant_part, int depth);
  const Type* stored_in(const Type& type, Dwarf_Die die, int depth);
  std::string name_of(std::optional<Dwarf_Die> die, int depth);

  Catalog& catalog_;
  Type void_;
  std::deque<Type> types_;
  HashMap<const void*, Type*> by_die_;
  HashMap<const Type*, Dwarf_Die> with_target_;
};

}  // namespace perfpipe::types
