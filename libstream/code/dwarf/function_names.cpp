#include "code/dwarf/function_names.h"

#include <fmt/core.h>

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
  const int tag = die::tag(type);
  if ((tag != DW_TAG_structure_type && tag != DW_TAG_class_type) || !die::name(type).empty()) {
    return false;
  }
  bool is_callable = false;
  die::for_each_child(type, [&is_callable](Dwarf_Die& member) {
    is_callable |= die::name(member).starts_with("operator()");
  });
  return is_callable;
}

// This counts the closures of one line in `scope` and its blocks, up to and including `closure`.
int rank_in_line(Dwarf_Die scope, Dwarf_Die closure, u64 line, int depth) {
  int count = 0;
  die::for_each_child(scope, [&](Dwarf_Die& child) {
    if (child.addr > closure.addr) return;
    if (die::tag(child) == DW_TAG_lexical_block && depth < die::kMaxDepth) {
      count += rank_in_line(child, closure, line, depth + 1);
    } else if (die::number(child, DW_AT_decl_line).value_or(0) == line && is_closure(child)) {
      ++count;
    }
  });
  return count;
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
    case DW_TAG_union_type: return name.empty() ? "{unnamed type}" : respelled(name);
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
  if (name.find("$u7b$$u7b$closure$u7d$$u7d$17h") != name.npos) {
    name = composed_.emplace_back(with_closures_numbered(name, function));
  }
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
  const std::string own = is_closure(die) ? closure_name(die) : own_name(die);
  return outer.empty() || own.empty() ? outer + own : outer + "::" + own;
}

// A lambda is known by its line, as in "{lambda:11}". The second of that line is "{lambda:11#2}".
std::string FunctionNames::closure_name(Dwarf_Die closure) {
  const u64 line = die::number(closure, DW_AT_decl_line).value_or(0);
  std::optional<Dwarf_Die> scope = parent_of(closure);
  while (scope && die::tag(*scope) == DW_TAG_lexical_block) scope = parent_of(*scope);
  const int rank = scope ? rank_in_line(*scope, closure, line, 0) : 1;
  if (line == 0) return fmt::format("{{lambda#{}}}", rank);
  return rank > 1 ? fmt::format("{{lambda:{}#{}}}", line, rank)
                  : fmt::format("{{lambda:{}}}", line);
}

// Rust's older symbols call every closure "{{closure}}", but its DWARF says "{closure#1}".
std::string FunctionNames::with_closures_numbered(std::string_view symbol, Dwarf_Die function) {
  constexpr std::string_view kClosure = "{{closure}}";
  std::string name = elf::demangle(symbol, false);
  std::optional<Dwarf_Die> scope = declaration_of(function);
  for (size_t at = 0; scope && (at = name.rfind(kClosure)) != name.npos;
       scope = parent_of(*scope)) {
    const std::string_view own = die::name(*scope);
    if (!own.starts_with('{') || own.starts_with(kClosure)) break;
    name.replace(at, kClosure.size(), own.substr(0, own.find('<')));
  }
  return name;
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
