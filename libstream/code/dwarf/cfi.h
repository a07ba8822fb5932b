#pragma once

#include <functional>
#include <optional>

#include "base/cfi_row.h"
#include "code/elf/frame_table.h"

namespace perfpipe::dwarf {

// The call frame information of one object: .eh_frame, with or without its header, and
// .debug_frame where that has nothing.
class Cfi {
 public:
  // `debug_file` may give null. It is called only once .eh_frame has failed an address.
  Cfi(elf::File& file, std::function<elf::File*()> debug_file);
  Cfi(const Cfi&) = delete;

  std::optional<CfiRow> row_at(ElfAddress address);
  std::optional<CfiRow> eh_frame_row_at(ElfAddress address);
  std::optional<CfiRow> debug_frame_row_at(ElfAddress address);

  // Whether the address is in the few instructions where a process starts, which have no caller.
  bool is_near_entry_point(ElfAddress address) const;

 private:
  elf::File& file_;
  std::function<elf::File*()> debug_file_;
  elf::FrameTable eh_frame_;
  std::optional<elf::FrameTable> debug_frame_;
  std::string inflated_;  // .debug_frame, if the file has it compressed
};

}  // namespace perfpipe::dwarf
