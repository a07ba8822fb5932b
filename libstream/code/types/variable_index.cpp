#include "code/types/variable_index.h"

#include "code/types/variable_scopes.h"

namespace perfpipe::types {

struct VariableIndex::Tables {
  Tables(elf::File& debug_file, const Links& links)
      : links(links), catalog(debug_file, links.thread_block()), types(catalog) {}

  std::optional<Global> walked_global_at(ElfAddress address) {
    const auto below = catalog.global_at_or_below(address);
    if (!below) return std::nullopt;
    const auto& [start, variable] = *below;
    const Type& type = types.type_of(variable);
    if (static_cast<u64>(address) - static_cast<u64>(start) >= type.size) return std::nullopt;
    return Global{die::name(variable), &type, start};
  }

  std::optional<Callee> callee(std::optional<Dwarf_Die> function) {
    if (!function || die::tag(*function) != DW_TAG_subprogram) return std::nullopt;
    return Callee{&types.type_of(*function),
                  dwarf_hasattr_integrate(&*function, DW_AT_noreturn) == 0};
  }

  const Links& links;
  Catalog catalog;
  TypeTable types;
  std::map<const void*, FunctionScopes> functions;
};

VariableIndex::VariableIndex(elf::File& debug_file, const Links& links)
    : tables_(std::make_unique<Tables>(debug_file, links)) {}

VariableIndex::~VariableIndex() = default;

const FunctionScopes* VariableIndex::function_at(ElfAddress address) {
  const auto function = tables_->catalog.function_at(address);
  if (!function) return nullptr;
  const auto [entry, is_new] = tables_->functions.try_emplace(function->addr);
  if (is_new) entry->second = read_scopes(*function, tables_->catalog.unit_index(), tables_->types);
  return &entry->second;
}

std::optional<Global> VariableIndex::global_at(ElfAddress address) {
  const bool is_thread_local = static_cast<i64>(address) < 0;
  if (!is_thread_local && !tables_->links.is_loaded(address)) return std::nullopt;
  if (const auto global = tables_->walked_global_at(address)) return global;
  if (const Links::Copy* copy = tables_->links.copy_at(address)) {
    const Type* type = type_of_symbol(copy->symbol);
    return type != nullptr ? std::optional(Global{copy->symbol, type, copy->address})
                           : std::nullopt;
  }
  return tables_->catalog.add_all_units() ? tables_->walked_global_at(address) : std::nullopt;
}

const Type* VariableIndex::type_of_symbol(std::string_view symbol) {
  const auto variable = tables_->catalog.external(symbol);
  if (!variable || die::tag(*variable) != DW_TAG_variable) return nullptr;
  return &tables_->types.type_of(*variable);
}

std::optional<Callee> VariableIndex::callee_at(ElfAddress entry) {
  return tables_->callee(tables_->catalog.function_at(entry));
}

std::optional<Callee> VariableIndex::callee_named(std::string_view symbol) {
  return tables_->callee(tables_->catalog.external(symbol));
}

const Type& VariableIndex::target_of(const Type& type) { return tables_->types.target_of(type); }

}  // namespace perfpipe::types
