#include "code/elf/symbols.h"

#include <gelf.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <span>
#include <tuple>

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
};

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
                          entry.binding, entry.size != 0});
  });
  // Symbols come in no useful order, so a sort that does not branch is faster.
  boost::sort::pdqsort_branchless(
      candidates.begin(), candidates.end(),
      [](const Candidate& a, const Candidate& b) { return a.start < b.start; });
  return candidates;
}

// Among the names of one address, the one of the highest rank is shown.
auto alias_rank(const Candidate& candidate) {
  const std::string_view name = candidate.name;
  const auto underscores = static_cast<i64>(std::min(name.find_first_not_of('_'), name.size()));
  return std::tuple(!name.empty(), candidate.is_sized, candidate.binding != STB_WEAK,
                    candidate.binding == STB_GLOBAL, -underscores, name.size(),
                    !name.starts_with("SyS"), -i64{candidate.order});
}

std::vector<Range> ranges_of(std::span<const Candidate> rest, const FunctionBounds& functions) {
  std::vector<Range> ranges;
  ranges.reserve(rest.size());
  u64 sized_until = 0;
  while (!rest.empty()) {
    const Candidate* best = &rest.front();
    const Candidate* longest = best;
    for (rest = rest.subspan(1); !rest.empty() && rest.front().start == best->start;
         rest = rest.subspan(1)) {
      const Candidate& alias = rest.front();
      if (alias_rank(alias) > alias_rank(*best)) best = &alias;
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
}

std::optional<SymbolSection::Entry> SymbolSection::at(size_t index) const {
  GElf_Sym symbol;
  if (index >= size_ ||
      gelf_getsym(static_cast<Elf_Data*>(data_), static_cast<int>(index), &symbol) == nullptr ||
      symbol.st_name == 0 || symbol.st_name >= names_.size()) {
    return std::nullopt;
  }
  const u8 visibility = GELF_ST_VISIBILITY(symbol.st_other);
  Entry entry{.name = names_.data() + symbol.st_name,
              .address = symbol.st_value,
              .size = symbol.st_size,
              .type = static_cast<u8>(GELF_ST_TYPE(symbol.st_info)),
              .binding = static_cast<u8>(GELF_ST_BIND(symbol.st_info)),
              .is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL,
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
  ranges_ = RangeIndex<const char*>(
      ranges_of(sorted_candidates(files_, names_code_or_data), FunctionBounds(file)));
}

SymbolTable SymbolTable::indirect_functions() const {
  const auto is_indirect = [](const SymbolSection::Entry& entry) {
    return entry.type == STT_GNU_IFUNC;
  };
  SymbolTable table;
  table.ranges_ = RangeIndex<const char*>(
      ranges_of(sorted_candidates(files_, is_indirect), FunctionBounds(*files_.back())));
  return table;
}

std::optional<Symbol> SymbolTable::find(ElfAddress address) const {
  return symbol_of(ranges_.find(static_cast<u64>(address)));
}

std::optional<Symbol> SymbolTable::next(ElfAddress address) const {
  return symbol_of(ranges_.next(static_cast<u64>(address)));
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
