#include "code/types/variable_index.h"

#include "code/types/variable_scopes.h"

namespace perfpipe::types {
namespace {

// Members nest this deep in few programs, and the bound keeps the search short in all.
constexpr int kMaxNesting = 6;

void find_embeddings(const Type& inner, const Type& within, Embedding place, int depth,
                     std::vector<Embedding>& found) {
  for (const Member& member : within.members) {
    const Type& type = *member.type;
    const Embedding here{place.outer, place.offset + member.offset, &member};
    if (type.fingerprint == inner.fingerprint) {
      found.push_back(here);
    } else if (type.size >= inner.size && depth < kMaxNesting) {
      find_embeddings(inner, type, here, depth + 1, found);
    }
  }
}

}  // namespace

const std::vector<Embedding>& VariableIndex::embeddings_of(const Type& inner, Dwarf_CU* unit) {
  const auto [entry, is_new] = embeddings_.try_emplace({unit, inner.fingerprint});
  if (!is_new) return entry->second;
  for (const Dwarf_Die record : catalog_.records_in(unit)) {
    const Type& outer = types_.defined_by(record);
    find_embeddings(inner, outer, {.outer = &outer}, 0, entry->second);
  }
  return entry->second;
}

std::optional<Global> VariableIndex::walked_global_at(ElfAddress address) {
  const auto below = catalog_.global_at_or_below(address);
  if (!below) return std::nullopt;
  const auto& [start, variable] = *below;
  const Type& type = types_.type_of(variable);
  if (static_cast<u64>(address) - static_cast<u64>(start) >= type.size) return std::nullopt;
  return Global{die::name(variable), &type, start};
}

std::optional<Callee> VariableIndex::callee(std::optional<Dwarf_Die> function) {
  if (!function || die::tag(*function) != DW_TAG_subprogram) return std::nullopt;
  return Callee{&types_.type_of(*function),
                dwarf_hasattr_integrate(&*function, DW_AT_noreturn) == 0};
}

const FunctionScopes* VariableIndex::function_at(ElfAddress address) {
  const auto function = catalog_.function_at(address);
  if (!function) return nullptr;
  const auto [entry, is_new] = functions_.try_emplace(function->addr);
  if (is_new) entry->second = read_scopes(*function, catalog_.unit_index(), types_);
  return &entry->second;
}

std::optional<Global> VariableIndex::global_at(ElfAddress address) {
  const bool is_thread_local = static_cast<i64>(address) < 0;
  if (!is_thread_local && !image_.is_loaded(address)) return std::nullopt;
  if (const auto global = walked_global_at(address)) return global;
  if (const elf::LoadedImage::Copy* copy = image_.copy_at(address)) {
    const Type* type = type_of_symbol(copy->symbol);
    return type != nullptr ? std::optional(Global{copy->symbol, type, copy->address})
                           : std::nullopt;
  }
  return catalog_.add_all_units() ? walked_global_at(address) : std::nullopt;
}

const Type* VariableIndex::type_of_symbol(std::string_view symbol) {
  const auto variable = catalog_.external(symbol);
  if (!variable || die::tag(*variable) != DW_TAG_variable) return nullptr;
  return &types_.type_of(*variable);
}

}  // namespace perfpipe::types
