#pragma once

#include <memory>
#include <vector>

#include "code/elf/file.h"
#include "code/elf/source_frame.h"

namespace perfpipe::dwarf {

// This index tells from DWARF which functions were inlined at an address. It reads a unit's
// functions when an address first falls in the unit, and a function's calls when one falls in it.
class InlineIndex {
 public:
  struct Result {
    // The innermost comes first and the physical function last. Outside all units there is none.
    std::vector<elf::SourceFrame> frames;
    ElfAddress start{};  // of the physical function's range that holds the address
    u64 size = 0;
  };

  // `file` must outlive the index.
  explicit InlineIndex(elf::File& file);
  ~InlineIndex();

  // A symbol has mostly named the physical function already, so that name is optional.
  Result find(ElfAddress address, bool with_lines, bool with_physical_name);

 private:
  class Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace perfpipe::dwarf
