#pragma once

#include <string>
#include <string_view>

#include "base/types.h"

namespace perfpipe::elf {

// An address has a source frame for its physical function, and one for each that is inlined there.
struct SourceFrame {
  // The name is mangled or already qualified, or empty if unreadable. Its table owns the memory.
  std::string_view name;
  std::string file;
  u32 line = 0;
};

}  // namespace perfpipe::elf
