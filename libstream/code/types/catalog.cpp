#include "code/types/catalog.h"

namespace perfpipe::types {
namespace {

bool look_alike(Dwarf_Die one, Dwarf_Die other) {
  return die::number(one, DW_AT_byte_size) == die::number(other, DW_AT_byte_size) &&
         die::number(one, DW_AT_decl_line) == die::number(other, DW_AT_decl_line);
}

}  // namespace

void Catalog::add_unit(Dwarf_Die unit) {
  if (units_.insert(unit.addr).second) add_children(unit, 0, 0);
}

bool Catalog::add_all_units() {
  if (std::exchange(has_all_units_, true)) return false;
  Dwarf_CU* unit = nullptr;
  u8 kind = 0;
  Dwarf_Die top;
  Dwarf_Die split;
  while (dwarf_get_units(dwarf_, unit, &unit, nullptr, &kind, &top, &split) == 0) {
    const Dwarf_Die& contents = kind == DW_UT_skeleton ? split : top;
    if (contents.addr != nullptr) add_unit(contents);
  }
  return true;
}

void Catalog::add_children(Dwarf_Die parent, u32 prefix, int depth) {
  if (depth > die::kMaxDepth) return;
  die::for_each_child(parent, [&](Dwarf_Die child) {
    switch (die::tag(child)) {
      case DW_TAG_namespace: {
        const std::string_view name = die::name(child);
        add_children(child, nested_prefix(prefix, name.empty() ? "(anonymous namespace)" : name),
                     depth + 1);
        break;
      }
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
      case DW_TAG_typedef: add_type(child, prefix, depth); break;
      case DW_TAG_variable: add_variable(child); break;
      case DW_TAG_subprogram:
        add_external(child);
        if (die::has(child, DW_AT_declaration)) break;
        for (const auto& [begin, end] : unit_index_.ranges_of(child)) {
          code_.insert({ElfAddress{begin}, {ElfAddress{end}, child}});
        }
        add_children(child, 0, depth + 1);
        break;
      case DW_TAG_lexical_block: add_children(child, 0, depth + 1); break;
      case DW_TAG_imported_unit:
        if (const auto unit = die::reference(child, DW_AT_import)) {
          contents_[child.cu].imports.push_back(unit->cu);
          add_unit(*unit);
        }
        break;
      default: break;
    }
  });
}

void Catalog::add_type(Dwarf_Die type, u32 prefix, int depth) {
  // A definition may stand outside the scope that declares it.
  if (const auto declaration = die::reference(type, DW_AT_specification)) {
    const auto found = prefix_of_.find(declaration->addr);
    if (found != prefix_of_.end()) prefix = found->second;
  }
  if (prefix != 0) prefix_of_.emplace(type.addr, prefix);

  if (die::tag(type) == DW_TAG_typedef) {
    const auto target = die::reference(type, DW_AT_type);
    if (target && die::name(*target).empty()) typedef_of_.emplace(target->addr, type);
    return;
  }
  if (die::tag(type) == DW_TAG_enumeration_type) return;
  contents_[type.cu].records.push_back(type);

  const std::string_view name = die::name(type);
  if (!name.empty() && !die::has(type, DW_AT_declaration)) {
    Definition& known =
        definitions_.try_emplace(prefixes_[prefix] + std::string(name), Definition{type})
            .first->second;
    known.is_ambiguous |= !look_alike(known.die, type);
  }
  add_children(type, name.empty() ? prefix : nested_prefix(prefix, name), depth + 1);
}

void Catalog::add_variable(Dwarf_Die variable) {
  add_external(variable);
  Dwarf_Attribute location;
  if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr) return;
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (dwarf_getlocation(&location, &ops, &count) != 0 || count == 0) return;
  const auto value = die::constant(location, ops[0]);
  if (!value) return;
  if (count == 1 && *value != 0) globals_.emplace(ElfAddress{*value}, variable);
  const bool is_thread_local = count == 2 && (ops[1].atom == DW_OP_form_tls_address ||
                                              ops[1].atom == DW_OP_GNU_push_tls_address);
  if (is_thread_local && thread_block_) {
    globals_.emplace(ElfAddress{*value - *thread_block_}, variable);
  }
}

void Catalog::add_external(Dwarf_Die die) {
  if (dwarf_hasattr_integrate(&die, DW_AT_external) == 0) return;
  std::string_view symbol = die::text(die, DW_AT_linkage_name);
  if (symbol.empty()) symbol = die::name(die);
  externals_.emplace(symbol, die);
}

u32 Catalog::nested_prefix(u32 outer, std::string_view name) {
  std::string prefix = prefixes_[outer] + std::string(name) + "::";
  const auto [entry, is_new] = prefix_numbers_.try_emplace(prefix, prefixes_.size());
  if (is_new) prefixes_.push_back(std::move(prefix));
  return entry->second;
}

std::string Catalog::qualified_name(Dwarf_Die type) {
  Dwarf_Die unit;
  if (dwarf_diecu(&type, &unit, nullptr, nullptr) != nullptr) add_unit(unit);
  if (die::name(type).empty()) {
    const auto alias = typedef_of_.find(type.addr);
    if (alias == typedef_of_.end()) return "";
    type = alias->second;
  }
  const auto prefix = prefix_of_.find(type.addr);
  return prefixes_[prefix == prefix_of_.end() ? 0 : prefix->second] + std::string(die::name(type));
}

std::optional<Dwarf_Die> Catalog::definition_of(Dwarf_Die declaration) {
  add_all_units();
  const auto found = definitions_.find(qualified_name(declaration));
  if (found == definitions_.end() || found->second.is_ambiguous) return std::nullopt;
  return found->second.die;
}

std::optional<Dwarf_Die> Catalog::external(std::string_view symbol) {
  if (!externals_.contains(symbol)) add_all_units();
  const auto found = externals_.find(symbol);
  if (found == externals_.end()) return std::nullopt;
  return found->second;
}

std::vector<Dwarf_Die> Catalog::records_in(Dwarf_CU* unit) {
  Dwarf_Die root;
  if (dwarf_cu_die(unit, &root, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) != nullptr) {
    add_unit(root);
  }
  std::vector<Dwarf_Die> records;
  HashSet<Dwarf_CU*> seen{unit};
  for (std::vector<Dwarf_CU*> pending{unit}; !pending.empty();) {
    const Contents& contents = contents_[pending.back()];
    pending.pop_back();
    records.insert(records.end(), contents.records.begin(), contents.records.end());
    for (Dwarf_CU* imported : contents.imports) {
      if (seen.insert(imported).second) pending.push_back(imported);
    }
  }
  return records;
}

std::optional<Dwarf_Die> Catalog::function_at(ElfAddress address) {
  const auto unit = unit_index_.find(address);
  if (!unit) return std::nullopt;
  add_unit(unit->root);
  auto after = code_.upper_bound(address);
  if (after == code_.begin() || address >= (--after)->second.end) return std::nullopt;
  return after->second.function;
}

std::optional<std::pair<ElfAddress, Dwarf_Die>> Catalog::global_at_or_below(
    ElfAddress address) const {
  const auto after = globals_.upper_bound(address);
  if (after == globals_.begin()) return std::nullopt;
  return *std::prev(after);
}

}  // namespace perfpipe::types
