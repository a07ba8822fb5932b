#include "code/dwarf/function_names.h"

#include <algorithm>

#include "code/dwarf/die.h"
#include "code/elf/demangle.h"

namespace perfpipe::dwarf {
namespace {

constexpr int kMaxScopes = 64;

// Only the declaration lies inside the namespaces and classes that the source put it in.
Dwarf_Die declaration_of(Dwarf_Die die) {
  for (int hop = 0; hop < die::kMaxOrigins; ++hop) {
    auto next = die::origin_of(die);
    if (!next) next = die::own_reference(die, DW_AT_signature);
    if (!next) break;
    die = *next;
  }
  return die;
}

// In C a linkage name is an assembler label, such as glibc's "__GI_memcpy", and not worth showing.
std::string_view mangled_name(Dwarf_Die& die) {
  std::string_view name = die::text(die, DW_AT_linkage_name);
  if (name.empty()) name = die::text(die, DW_AT_MIPS_linkage_name);
  return elf::is_mangled(name) ? name : std::string_view();
}

bool is_closure(Dwarf_Die type) {
  bool is_callable = false;
  die::for_each_child(type, [&is_callable](Dwarf_Die& member) {
    is_callable |= die::name(member).starts_with("operator()");
  });
  return is_callable;
}

// GCC's DWARF says "long unsigned int" where the demangler says "unsigned long".
std::string respelled(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"long long unsigned int", "unsigned long long"}, {"long long int", "long long"},
      {"long unsigned int", "unsigned long"},           {"long int", "long"},
      {"short unsigned int", "unsigned short"},         {"short int", "short"}};
  std::string text(name);
  for (const auto& [from, to] : kSpellings) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

// A unit or a block adds nothing to the names inside it.
std::string own_name(Dwarf_Die& die) {
  const std::string_view name = die::name(die);
  switch (dwarf_tag(&die)) {
    case DW_TAG_namespace: return name.empty() ? "(anonymous namespace)" : std::string(name);
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      if (!name.empty()) return respelled(name);
      return is_closure(die) ? "{lambda}" : "{unnamed type}";
    case DW_TAG_enumeration_type:
    case DW_TAG_subprogram: return respelled(name);
    default: return "";
  }
}

}  // namespace

std::string_view FunctionNames::name_of(Dwarf_Die function, bool has_scopes) {
  // All the inlined copies of a function share an origin, so the work is done once for it.
  function = die::own_reference(function, DW_AT_abstract_origin).value_or(function);
  const auto [entry, is_new] = names_.try_emplace(function.addr);
  std::string_view& name = entry->second;
  if (!is_new) return name;
  name = mangled_name(function);
  if (!name.empty()) return name;
  name = die::name(function);
  if (!name.empty() && has_scopes) name = composed_.emplace_back(qualified_name(function, 0));
  return name;
}

std::string FunctionNames::qualified_name(Dwarf_Die die, int depth) {
  if (dwarf_tag(&die) == DW_TAG_subprogram) {
    const std::string_view mangled = mangled_name(die);
    if (!mangled.empty()) return elf::demangle(mangled, false);
  }
  die = declaration_of(die);
  const std::optional<Dwarf_Die> parent = depth < kMaxScopes ? parent_of(die) : std::nullopt;
  const std::string outer = parent ? qualified_name(*parent, depth + 1) : "";
  const std::string own = own_name(die);
  return outer.empty() || own.empty() ? outer + own : outer + "::" + own;
}

// DIEs do not point to their parents. But they are stored in preorder, so the way down from the
// unit's root always leads through the last child that does not lie past the DIE.
std::optional<Dwarf_Die> FunctionNames::parent_of(Dwarf_Die die) {
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return std::nullopt;
  while (scope.addr != die.addr) {
    const std::vector<void*>& children = children_of(scope);
    const auto after = std::upper_bound(children.begin(), children.end(), die.addr, std::less());
    if (after == children.begin()) break;
    if (after[-1] == die.addr) return scope;
    if (dwarf_die_addr_die(dwarf_cu_getdwarf(die.cu), after[-1], &scope) == nullptr) break;
  }
  return std::nullopt;
}

const std::vector<void*>& FunctionNames::children_of(Dwarf_Die die) {
  const auto [entry, is_new] = children_.try_emplace(die.addr);
  std::vector<void*>& children = entry->second;
  if (is_new) {
    die::for_each_child(die, [&children](Dwarf_Die& child) { children.push_back(child.addr); });
  }
  return children;
}

}  // namespace perfpipe::dwarf
