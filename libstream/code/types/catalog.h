#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "code/dwarf/die.h"
#include "code/dwarf/units.h"

namespace perfpipe::types {

// The catalog finds the DIEs of types, globals and functions, which DWARF offers only by a walk. A
// unit is walked when first needed; all are walked only for what those walked so far lack.
class Catalog {
 public:
  // `thread_block` is how far below the thread pointer the file's thread-local variables start.
  Catalog(elf::File& file, std::optional<u64> thread_block)
      : dwarf_(file.dwarf()), unit_index_(file), thread_block_(thread_block) {}

  const dwarf::UnitIndex& unit_index() const { return unit_index_; }
  // The result is false if they had all been added before.
  bool add_all_units();

  // The name includes namespaces and classes. An unnamed type takes its typedef's, if it has one.
  std::string qualified_name(Dwarf_Die type);
  // A name that has several different definitions counts as having none.
  std::optional<Dwarf_Die> definition_of(Dwarf_Die declaration);
  // This finds a function or variable that is visible to the linker, by its symbol.
  std::optional<Dwarf_Die> external(std::string_view symbol);

  // These are the structs, classes and unions of a unit and of those that it imports.
  std::vector<Dwarf_Die> records_in(Dwarf_CU* unit);

  std::optional<Dwarf_Die> function_at(ElfAddress address);
  // Only the units that have been walked so far are searched.
  std::optional<std::pair<ElfAddress, Dwarf_Die>> global_at_or_below(ElfAddress address) const;

 private:
  struct Code {
    ElfAddress end;
    Dwarf_Die function;
  };
  struct Definition {
    Dwarf_Die die;
    bool is_ambiguous = false;
  };

  struct Contents {
    std::vector<Dwarf_Die> records;
    std::vector<Dwarf_CU*> imports;
  };

  void add_unit(Dwarf_Die unit);
  void add_children(Dwarf_Die parent, u32 prefix, int depth);
  void add_type(Dwarf_Die type, u32 prefix, int depth);
  void add_variable(Dwarf_Die variable);
  void add_external(Dwarf_Die die);
  u32 nested_prefix(u32 outer, std::string_view name);

  Dwarf* dwarf_;
  dwarf::UnitIndex unit_index_;
  std::optional<u64> thread_block_;
  bool has_all_units_ = false;

  // A DIE is known by its place in memory, since offsets repeat in dwz's and split DWARF's files.
  HashSet<const void*> units_;
  HashMap<Dwarf_CU*, Contents> contents_;
  HashMap<const void*, u32> prefix_of_;
  HashMap<const void*, Dwarf_Die> typedef_of_;

  std::vector<std::string> prefixes_{""};  // such as "std::chrono::"
  StringMap<u32> prefix_numbers_;
  StringMap<Definition> definitions_;
  HashMap<std::string_view, Dwarf_Die, BytesHash> externals_;
  std::map<ElfAddress, Code> code_;
  std::map<ElfAddress, Dwarf_Die> globals_;
};

}  // namespace perfpipe::types
