#pragma once

#include <optional>

#include "code/elf/symbols.h"

namespace perfpipe::elf {

// A binary calls other objects through the stubs of its PLT. Linkers differ in how they size and
// order them, so each stub is decoded to find the GOT slot that it jumps through, and the slot's
// relocation gives the name.
class PltTable {
 public:
  // `symbols` name the targets of indirect functions, whose relocations hold only an address.
  PltTable(const File& file, const SymbolTable& symbols);

  static bool is_plt(const Section& section);
  // A stub has the name of the function that it leads to, with no "@plt".
  std::optional<Symbol> find(ElfAddress address) const;

 private:
  RangeIndex<std::string_view> stubs_;
};

}  // namespace perfpipe::elf
