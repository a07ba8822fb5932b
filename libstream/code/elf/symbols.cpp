#include "code/elf/symbols.h"

#include <gelf.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <span>
#include <tuple>

#include "code/elf/demangle.h"
#include "code/elf/function_bounds.h"

namespace perfpipe::elf {
namespace {

using Range = RangeIndex<const char*>::Range;

struct Candidate {
  u64 start;
  u64 end;  // for a symbol without a size, that of its section
  const char* name;
  u32 order;
  u8 binding;
  bool is_sized;
  bool is_hidden;
  bool is_old_version;
};

using Aliases = std::vector<std::pair<u64, const char*>>;

template <class Visit>
void for_each_loaded_symbol(const std::vector<const File*>& files, Visit visit) {
  for (const File* file : files) {
    for (const Section& section : file->sections()) {
      const SymbolSection symbols(*file, section);
      for (size_t i = 0; i < symbols.size(); ++i) {
        const auto entry = symbols.at(i);
        if (entry && entry->section != nullptr) visit(*entry);
      }
    }
  }
}

bool names_code_or_data(const SymbolSection::Entry& entry) {
  if (entry.type == STT_FUNC || entry.type == STT_GNU_IFUNC || entry.type == STT_OBJECT)
    return true;
  if (entry.type != STT_NOTYPE || entry.is_hidden) return false;
  // Assemblers mark where ARM code and data begin with "$x" and "$d", and may keep ".L" labels.
  return entry.name[0] != '$' && !std::string_view(entry.name).starts_with(".L");
}

std::vector<Candidate> sorted_candidates(const std::vector<const File*>& files,
                                         bool (*is_wanted)(const SymbolSection::Entry&)) {
  std::vector<Candidate> candidates;
  for_each_loaded_symbol(files, [&](const SymbolSection::Entry& entry) {
    if (!is_wanted(entry) || !entry.section->holds(entry.address)) return;
    const u64 room = entry.section->size - (entry.address - entry.section->address);
    const u64 end = entry.address + (entry.size != 0 ? std::min(entry.size, room) : room);
    candidates.push_back({entry.address, end, entry.name, static_cast<u32>(candidates.size()),
                          entry.binding, entry.size != 0, entry.is_hidden, entry.is_old_version});
  });
  // Symbols come in no useful order, so a sort that does not branch is faster.
  boost::sort::pdqsort_branchless(
      candidates.begin(), candidates.end(),
      [](const Candidate& a, const Candidate& b) { return a.start < b.start; });
  return candidates;
}

// Among the names of one address, the one of the highest rank is shown. Libraries export `write`
// as a weak alias of `__write`, and call it `__GI___libc_write` themselves.
auto alias_rank(const Candidate& candidate) {
  const std::string_view whole = candidate.name;
  const std::string_view name = without_version(whole);
  const bool is_old = candidate.is_old_version ||
                      (name.size() < whole.size() && !whole.substr(name.size()).starts_with("@@"));
  const bool is_exported = candidate.binding != STB_LOCAL && !candidate.is_hidden;
  const bool is_made_up =
      name.starts_with("__GI_") || name.starts_with("SyS") || name.ends_with(".localalias");
  // The vDSO's prefix tells its functions from the C library's, which call them.
  const auto underscores = static_cast<i64>(
      name.starts_with("__vdso_") ? 0 : std::min(name.find_first_not_of('_'), name.size()));
  return std::tuple(!name.empty(), candidate.is_sized, is_exported, !is_old, !is_made_up,
                    -underscores, !name.ends_with("64"), candidate.binding != STB_WEAK,
                    candidate.binding == STB_GLOBAL, name.size(), -i64{candidate.order});
}

std::vector<Range> ranges_of(std::span<const Candidate> rest, const FunctionBounds& functions,
                             Aliases& aliases, std::vector<u64>& unsized) {
  std::vector<Range> ranges;
  ranges.reserve(rest.size());
  u64 sized_until = 0;
  while (!rest.empty()) {
    const Candidate* best = &rest.front();
    const Candidate* longest = best;
    for (rest = rest.subspan(1); !rest.empty() && rest.front().start == best->start;
         rest = rest.subspan(1)) {
      const Candidate& alias = rest.front();
      const Candidate* other = &alias;
      // Most often it is one symbol, from both tables.
      if (alias.is_sized != best->is_sized || std::strcmp(alias.name, best->name) != 0) {
        if (alias_rank(alias) > alias_rank(*best)) std::swap(best, other);
        if (other->is_sized) aliases.emplace_back(other->start, other->name);
      }
      if (std::tie(alias.is_sized, alias.end) > std::tie(longest->is_sized, longest->end)) {
        longest = &alias;
      }
    }
    if (best->is_sized) {
      if (longest->end > best->end) ranges.push_back({best->start, longest->end, longest->name});
      ranges.push_back({best->start, best->end, best->name});
      sized_until = std::max(sized_until, longest->end);
    } else if (best->start >= sized_until) {
      u64 end = std::min(best->end, functions.next_start(best->start).value_or(best->end));
      if (!rest.empty()) end = std::min(end, rest.front().start);
      ranges.push_back({best->start, end, best->name});
      unsized.push_back(best->start);
    }
  }
  return ranges;
}

std::optional<Symbol> symbol_of(const Range* range) {
  if (range == nullptr) return std::nullopt;
  return Symbol{range->value, ElfAddress{range->start}, range->end - range->start};
}

}  // namespace

SymbolSection::SymbolSection(const File& file, const Section& section) : file_(file) {
  if (section.type != SHT_SYMTAB && section.type != SHT_DYNSYM) return;
  if (section.link >= file.sections().size()) return;
  names_ = file.sections()[section.link].bytes;
  if (!names_.ends_with('\0')) return;
  Elf_Data* data = elf_getdata(elf_getscn(file.handle(), section.index), nullptr);
  if (data == nullptr) return;
  data_ = data;
  size_ = data->d_size / gelf_fsize(file.handle(), ELF_T_SYM, 1, EV_CURRENT);
  const Section* versions = section.type == SHT_DYNSYM ? file.section(".gnu.version") : nullptr;
  if (versions != nullptr && versions->bytes.size() == size_ * sizeof(u16))
    versions_ = versions->bytes;
}

std::optional<SymbolSection::Entry> SymbolSection::at(size_t index) const {
  GElf_Sym symbol;
  if (index >= size_ ||
      gelf_getsym(static_cast<Elf_Data*>(data_), static_cast<int>(index), &symbol) == nullptr ||
      symbol.st_name == 0 || symbol.st_name >= names_.size()) {
    return std::nullopt;
  }
  const u8 visibility = GELF_ST_VISIBILITY(symbol.st_other);
  // The top bit of a version marks one that is not the default.
  const size_t top_byte = index * sizeof(u16) + (file_.byte_order() == std::endian::little ? 1 : 0);
  Entry entry{.name = names_.data() + symbol.st_name,
              .address = symbol.st_value,
              .size = symbol.st_size,
              .type = static_cast<u8>(GELF_ST_TYPE(symbol.st_info)),
              .binding = static_cast<u8>(GELF_ST_BIND(symbol.st_info)),
              .is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL,
              .is_old_version = !versions_.empty() && (versions_[top_byte] & 0x80) != 0,
              .section = nullptr};
  if (symbol.st_shndx < std::min<size_t>(file_.sections().size(), SHN_LORESERVE)) {
    const Section& section = file_.sections()[symbol.st_shndx];
    if ((section.flags & SHF_ALLOC) != 0) entry.section = &section;
    if (file_.is_relocatable()) entry.address += section.address;
  }
  // The lowest bit only says that a function is Thumb code.
  if (file_.machine() == EM_ARM && entry.type == STT_FUNC) entry.address &= ~u64{1};
  return entry;
}

SymbolTable::SymbolTable(const File& file, const std::vector<const File*>& companions)
    : files_(companions) {
  files_.push_back(&file);
  ranges_ = RangeIndex<const char*>(ranges_of(sorted_candidates(files_, names_code_or_data),
                                              FunctionBounds(file), aliases_, unsized_));
}

SymbolTable SymbolTable::indirect_functions() const {
  const auto is_indirect = [](const SymbolSection::Entry& entry) {
    return entry.type == STT_GNU_IFUNC;
  };
  SymbolTable table;
  table.ranges_ = RangeIndex<const char*>(ranges_of(sorted_candidates(files_, is_indirect),
                                                    FunctionBounds(*files_.back()), table.aliases_,
                                                    table.unsized_));
  return table;
}

std::optional<Symbol> SymbolTable::find(ElfAddress address) const {
  std::optional<Symbol> symbol = symbol_of(ranges_.find(static_cast<u64>(address)));
  if (symbol)
    symbol->is_sized = !std::ranges::binary_search(unsized_, static_cast<u64>(symbol->start));
  return symbol;
}

std::optional<Symbol> SymbolTable::next(ElfAddress address) const {
  return symbol_of(ranges_.next(static_cast<u64>(address)));
}

std::vector<std::string_view> SymbolTable::aliases_at(ElfAddress start) const {
  const auto address = static_cast<u64>(start);
  std::vector<std::string_view> names;
  auto alias = std::partition_point(aliases_.begin(), aliases_.end(),
                                    [address](const auto& each) { return each.first < address; });
  for (; alias != aliases_.end() && alias->first == address; ++alias)
    names.emplace_back(alias->second);
  return names;
}

std::optional<ElfAddress> SymbolTable::address_of(std::string_view name) const {
  std::optional<ElfAddress> address;
  for_each_loaded_symbol(files_, [&](const SymbolSection::Entry& entry) {
    if ((!address || entry.binding == STB_GLOBAL) && entry.name == name) {
      address = ElfAddress{entry.address};
    }
  });
  return address;
}

}  // namespace perfpipe::elf
