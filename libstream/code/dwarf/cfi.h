#pragma once

#include <functional>
#include <optional>

#include "base/cfi_row.h"
#include "code/elf/file.h"

struct Dwarf_CFI_s;

namespace perfpipe::dwarf {

// The call frame information of one object: .eh_frame, with or without its header, and
// .debug_frame where that has nothing.
class Cfi {
 public:
  // `debug_file` may give null. It is called only once .eh_frame has failed an address.
  Cfi(elf::File& file, std::function<elf::File*()> debug_file);
  Cfi(const Cfi&) = delete;
  ~Cfi();

  std::optional<CfiRow> row_at(ElfAddress address);
  std::optional<CfiRow> eh_frame_row_at(ElfAddress address);
  std::optional<CfiRow> debug_frame_row_at(ElfAddress address);

  // Whether the address is in the few instructions where a process starts, which have no caller.
  bool is_near_entry_point(ElfAddress address) const;

 private:
  elf::File& file_;
  std::function<elf::File*()> debug_file_;
  Dwarf_CFI_s* eh_frame_;
  std::optional<Dwarf_CFI_s*> debug_frame_;
};

}  // namespace perfpipe::dwarf
