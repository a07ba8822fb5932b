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

  struct Wanted {
    bool lines = false;
    bool physical_name = false;  // a symbol has mostly given that already
    bool may_be_folded = false;  // other functions may have the same address
  };

  // `file` must outlive the index.
  explicit InlineIndex(elf::File& file);
  ~InlineIndex();

  Result find(ElfAddress address, Wanted wanted);

 private:
  class Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace perfpipe::dwarf
