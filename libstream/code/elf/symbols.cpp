#include "code/elf/symbols.h"

#include <gelf.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "base/hash.h"
#include "code/elf/demangle.h"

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

bool names_code_or_data(const SymbolSection::Entry& entry) {
  if (entry.type == STT_FUNC || entry.type == STT_GNU_IFUNC || entry.type == STT_OBJECT)
    return true;
  if (entry.type != STT_NOTYPE || entry.is_hidden) return false;
  // Assemblers mark where ARM code and data begin with "$x" and "$d", and may keep ".L" labels.
  return entry.name[0] != '$' && !std::string_view(entry.name).starts_with(".L");
}

bool lies_in_its_section(const std::optional<SymbolSection::Entry>& entry) {
  return entry && entry->section != nullptr && entry->section->holds(entry->address);
}

u64 end_of(const SymbolSection::Entry& entry) {
  const u64 room = entry.section->size - (entry.address - entry.section->address);
  return entry.address + (entry.size != 0 ? std::min(entry.size, room) : room);
}

std::vector<const File*> followed_by(std::vector<const File*> files, const File& last) {
  files.push_back(&last);
  return files;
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

// Sized symbols before these reach as far as `sized_until`, and the next one starts at `limit`.
std::vector<Range> ranges_of(std::span<const Candidate> rest, u64 sized_until, u64 limit,
                             const SymbolTable& table, Aliases& aliases,
                             std::vector<u64>& unsized) {
  std::vector<Range> ranges;
  ranges.reserve(rest.size());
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
      u64 end = std::min(best->end, rest.empty() ? limit : rest.front().start);
      if (const auto function = table.frames().next_start(ElfAddress{best->start})) {
        end = std::min(end, static_cast<u64>(*function));
      }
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
    : SymbolTable(followed_by(companions, file), names_code_or_data) {}

SymbolTable SymbolTable::indirect_functions() const {
  return {files_, [](const SymbolSection::Entry& entry) { return entry.type == STT_GNU_IFUNC; }};
}

SymbolTable::SymbolTable(std::vector<const File*> files, Filter is_wanted)
    : files_(std::move(files)) {
  constexpr u64 kBytesInPage = 4096;
  HashMap<u64, size_t> page_indexes;
  for (const File* file : files_) {
    for (const Section& section : file->sections()) {
      const SymbolSection symbols(*file, section);
      const size_t first_number = previous_in_page_.size();
      if (symbols.size() == 0 || symbols.size() >= kNoSymbol - first_number) continue;
      sections_.push_back(symbols);
      previous_in_page_.resize(first_number + symbols.size());
      for (size_t i = 0; i < symbols.size(); ++i) {
        const auto entry = symbols.at(i);
        if (!lies_in_its_section(entry) || !is_wanted(*entry)) continue;
        const auto [known, is_new] =
            page_indexes.try_emplace(entry->address / kBytesInPage, pages_.size());
        Page& page = is_new ? pages_.emplace_back() : pages_[known->second];
        page.first_start = std::min(page.first_start, entry->address);
        if (entry->size != 0) page.reach = std::max(page.reach, end_of(*entry));
        previous_in_page_[first_number + i] = std::exchange(page.last_symbol, first_number + i);
      }
    }
  }

  std::ranges::sort(pages_, {}, &Page::first_start);
  std::vector<RangeIndex<size_t>::Range> overhangs;
  for (size_t i = 1; i < pages_.size(); ++i) {
    const u64 reach = pages_[i - 1].reach;
    pages_[i].earlier_reach = std::max(pages_[i - 1].earlier_reach, reach);
    if (reach > pages_[i].first_start) overhangs.push_back({pages_[i].first_start, reach, i - 1});
  }
  overhangs_ = RangeIndex<size_t>(std::move(overhangs));
}

const FrameTable& SymbolTable::frames() const {
  return frames_ ? *frames_ : frames_.emplace(FrameTable::of_eh_frame(*files_.back()));
}

size_t SymbolTable::pages_up_to(ElfAddress address) const {
  return std::ranges::upper_bound(pages_, static_cast<u64>(address), {}, &Page::first_start) -
         pages_.begin();
}

std::optional<SymbolSection::Entry> SymbolTable::symbol_numbered(u32 number) const {
  auto section = sections_.begin();
  for (; number >= section->size(); ++section) number -= section->size();
  return section->at(number);
}

const SymbolTable::Names& SymbolTable::names_of(size_t index) const {
  const Page& page = pages_[index];
  if (page.names) return *page.names;
  std::vector<Candidate> candidates;
  for (u32 number = page.last_symbol; number != kNoSymbol; number = previous_in_page_[number]) {
    const auto entry = symbol_numbered(number);
    if (!lies_in_its_section(entry)) continue;  // The file has been overwritten.
    candidates.push_back({entry->address, end_of(*entry), entry->name, number, entry->binding,
                          entry->size != 0, entry->is_hidden, entry->is_old_version});
  }
  std::ranges::sort(candidates, {},
                    [](const Candidate& each) { return std::pair(each.start, each.order); });
  const u64 limit = index + 1 < pages_.size() ? pages_[index + 1].first_start : ~u64{0};
  auto names = std::make_unique<Names>();
  names->ranges = RangeIndex<const char*>(
      ranges_of(candidates, page.earlier_reach, limit, *this, names->aliases, names->unsized));
  page.names = std::move(names);
  return *page.names;
}

std::optional<Symbol> SymbolTable::find(ElfAddress address) const {
  const auto at = static_cast<u64>(address);
  const size_t count = pages_up_to(address);
  if (count == 0) return std::nullopt;
  const Names& names = names_of(count - 1);
  if (std::optional<Symbol> symbol = symbol_of(names.ranges.find(at))) {
    symbol->is_sized = !std::ranges::binary_search(names.unsized, static_cast<u64>(symbol->start));
    return symbol;
  }
  const auto* overhang = overhangs_.find(at);
  return overhang != nullptr ? symbol_of(names_of(overhang->value).ranges.find(at)) : std::nullopt;
}

std::optional<Symbol> SymbolTable::next(ElfAddress address) const {
  for (size_t page = std::max<size_t>(pages_up_to(address), 1) - 1; page < pages_.size(); ++page) {
    const Range* range = names_of(page).ranges.next(static_cast<u64>(address));
    if (range != nullptr) return symbol_of(range);
  }
  return std::nullopt;
}

std::vector<std::string_view> SymbolTable::aliases_at(ElfAddress start) const {
  const size_t count = pages_up_to(start);
  if (count == 0) return {};
  const Aliases& aliases = names_of(count - 1).aliases;
  const auto address = static_cast<u64>(start);
  std::vector<std::string_view> names;
  auto alias = std::ranges::lower_bound(aliases, address, {}, &Aliases::value_type::first);
  for (; alias != aliases.end() && alias->first == address; ++alias) {
    names.emplace_back(alias->second);
  }
  return names;
}

std::optional<ElfAddress> SymbolTable::address_of(std::string_view name) const {
  std::optional<ElfAddress> address;
  for (const SymbolSection& symbols : sections_) {
    for (size_t i = 0; i < symbols.size(); ++i) {
      const auto entry = symbols.at(i);
      if (entry && entry->section != nullptr && (!address || entry->binding == STB_GLOBAL) &&
          entry->name == name) {
        address = ElfAddress{entry->address};
      }
    }
  }
  return address;
}

}  // namespace perfpipe::elf
