#pragma once

#include <memory>
#include <vector>

#include "code/elf/file.h"
#include "code/elf/source_frame.h"

namespace perfpipe::dwarf {

// Tells from DWARF which functions were inlined at an address. A unit's functions are indexed when
// an address first falls in the unit, and a function's inlined calls when one falls in it.
class InlineIndex {
 public:
  struct Result {
    // Innermost first, and ending with the physical function. Empty if no unit covers the address.
    std::vector<elf::SourceFrame> frames;
    ElfAddress start{};  // of the physical function's range that holds the address
    u64 size = 0;
  };

  // `file` must outlive the index.
  explicit InlineIndex(elf::File& file);
  ~InlineIndex();

  // The physical function is named only if `with_physical_name`: mostly a symbol has done that.
  Result find(ElfAddress address, bool with_lines, bool with_physical_name);

 private:
  class Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace perfpipe::dwarf
