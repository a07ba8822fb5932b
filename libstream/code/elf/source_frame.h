#pragma once

#include <string>
#include <string_view>

#include "base/types.h"

namespace perfpipe::elf {

// One function at an address, physical or inlined, and how far it has got.
struct SourceFrame {
  // Mangled, or else already qualified. Empty if it cannot be read. Its table owns the memory.
  std::string_view name;
  std::string file;
  u32 line = 0;
};

}  // namespace perfpipe::elf
