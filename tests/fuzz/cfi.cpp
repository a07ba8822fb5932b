// Any bytes are read as .eh_frame and as .debug_frame.
#include <cstdlib>

#include "code/dwarf/frame_program.h"

using namespace perfpipe;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  using Kind = elf::FrameSection::Kind;
  for (const Kind kind : {Kind::kEhFrame, Kind::kDebugFrame}) {
    const elf::FrameTable table({.kind = kind, .bytes = bytes_of(data, size)});
    for (auto start = table.next_start({}); start; start = table.next_start(*start)) {
      const auto fde = table.find(*start);
      if (!fde) continue;
      const auto row = dwarf::row_in(table, ElfAddress{static_cast<u64>(fde->code.end) - 1});
      if (row && row->saved_count > row->saved.size()) std::abort();
    }
  }
  return 0;
}
