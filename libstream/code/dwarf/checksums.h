#pragma once

#include <string>

#include "base/hash.h"
#include "code/dwarf/units.h"

namespace perfpipe::dwarf {

// DWARF 5 lets a compiler note the MD5 of each source file, as clang does. libdw does not show it.
class SourceChecksums {
 public:
  // `file` must outlive this.
  explicit SourceChecksums(elf::File& file) : file_(file), units_(file) {}

  // The path is one that a source frame of the address has. The result is empty if there is no sum.
  Bytes md5_of(ElfAddress address, std::string_view path);

 private:
  StringMap<Bytes> read_unit(Dwarf_Die unit) const;

  elf::File& file_;
  UnitIndex units_;
  HashMap<void*, StringMap<Bytes>> by_unit_;  // and by normal path
};

}  // namespace perfpipe::dwarf
