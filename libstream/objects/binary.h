#pragma once

#include <optional>
#include <string>
#include <vector>

#include "elf/file.h"

namespace perfpipe::objects {

struct NameStyle {
  bool demangle = true;
  bool params = false;
  bool inlines = true;
  bool lines = false;
};

// A function that an address lies in, and where in its source.
struct Function {
  std::string name;
  std::string file;  // only with NameStyle::lines
  u32 line = 0;
};

struct Description {
  std::vector<Function> inlined;  // innermost first
  Function physical;              // its name is empty if no symbol covers the address
  ElfAddress start{};             // of the physical function
  u64 size = 0;
};

// An object that ran, with whatever debug files belong to it. Each table is loaded on first use.
// Different binaries may be used by different threads at once.
class Binary {
 public:
  // Holds the segments, the code and .eh_frame.
  elf::File& file();
  // Holds the DWARF: file() itself, a separate file, or null.
  elf::File* debug_file();

  // Looks at exactly this address: the caller steps back from a return address.
  Description describe(ElfAddress address, const NameStyle& style);
  // Whether there is a full symbol table or its like, rather than exported symbols alone.
  bool has_local_symbols();
};

}  // namespace perfpipe::objects
