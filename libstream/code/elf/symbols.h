#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/range_index.h"
#include "code/elf/frame_table.h"

namespace perfpipe::elf {

struct Symbol {
  std::string_view name;  // as stored, in the file's memory
  ElfAddress start{};
  u64 size = 0;  // if the file gives none, as far as the symbol is taken to reach
  bool is_sized = true;
};

// This reads one section of symbols, with the string table that holds their names.
class SymbolSection {
 public:
  struct Entry {
    const char* name;
    u64 address;
    u64 size;
    u8 type;     // STT_*
    u8 binding;  // STB_*
    bool is_hidden;
    bool is_old_version;     // kept only for programs that were linked long ago
    const Section* section;  // null unless the symbol lies in one that is loaded
  };

  // It is empty unless `section` is a well-formed symbol table.
  SymbolSection(const File& file, const Section& section);

  size_t size() const { return size_; }
  std::optional<Entry> at(size_t index) const;

 private:
  const File& file_;
  void* data_ = nullptr;  // libelf's Elf_Data, which cannot be declared ahead
  Bytes names_;
  Bytes versions_;
  size_t size_ = 0;
};

// This table gives each address one name from .symtab and .dynsym: the one that callers write.
//
// A gap between sized symbols has no name. A symbol without a size yields to a sized one around it,
// and ends at the next symbol, the next function with unwind rules, or the end of its section.
//
// Samples reach few of a large library's symbols. So one pass only chains them up by page, and
// their names are not read, nor are they sorted, until an address in their page is asked for.
class SymbolTable {
 public:
  // `companions` hold more symbols for the same code. The files must outlive the table.
  explicit SymbolTable(const File& file, const std::vector<const File*>& companions = {});

  std::optional<Symbol> find(ElfAddress address) const;
  // This finds the first symbol that starts above `address`.
  std::optional<Symbol> next(ElfAddress address) const;
  // The other names of the symbol that starts here. Linkers also give one address to different
  // functions whose code is identical.
  std::vector<std::string_view> aliases_at(ElfAddress start) const;
  // Every alias is found, since this reads all symbols. So it suits only a few calls.
  std::optional<ElfAddress> address_of(std::string_view name) const;
  // Indirect functions need their own table, as each shares its address with its resolver.
  SymbolTable indirect_functions() const;
  // The file's .eh_frame bounds the functions that no symbol does.
  const FrameTable& frames() const;

 private:
  using Filter = bool (*)(const SymbolSection::Entry&);

  // This is what the symbols of one page come to, once they are sorted and their aliases ranked.
  struct Names {
    RangeIndex<const char*> ranges;
    std::vector<u64> unsized;                          // the sorted starts of such symbols
    std::vector<std::pair<u64, const char*>> aliases;  // sorted by address
  };

  // These are the symbols that start in one page of addresses.
  struct Page {
    u64 first_start = ~u64{0};
    u64 reach = 0;          // the highest end of a sized symbol
    u64 earlier_reach = 0;  // the same, of all pages before it
    u32 last_symbol = kNoSymbol;
    mutable std::unique_ptr<const Names> names;  // made on first use
  };

  static constexpr u32 kNoSymbol = ~u32{0};

  SymbolTable(std::vector<const File*> files, Filter is_wanted);
  size_t pages_up_to(ElfAddress address) const;
  std::optional<SymbolSection::Entry> symbol_numbered(u32 number) const;
  const Names& names_of(size_t page) const;

  std::vector<const File*> files_;
  std::vector<SymbolSection> sections_;  // Symbols are numbered through all of them.
  std::vector<u32> previous_in_page_;    // by that number
  std::vector<Page> pages_;              // sorted
  RangeIndex<size_t> overhangs_;         // by which a page's symbols reach into later pages' ranges
  mutable std::optional<FrameTable> frames_;
};

}  // namespace perfpipe::elf
