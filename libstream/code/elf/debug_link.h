#pragma once

#include <optional>
#include <string_view>

#include "code/elf/file.h"

// How one ELF file points to another that holds its debug info.
namespace perfpipe::elf {

// .gnu_debuglink: from a stripped binary to its debug file.
struct DebugLink {
  std::string_view name;
  u32 crc;

  static std::optional<DebugLink> in(const File& file);
  // Reads all of `target`.
  bool has_same_crc(const File& target) const;
};

// .gnu_debugaltlink or .debug_sup: from a debug file to the one that dwz made it share.
struct SharedLink {
  std::string_view path;
  BuildId id;

  static std::optional<SharedLink> in(const File& file);
  bool leads_to(const File& target) const;
};

// The symbols in .gnu_debugdata, as a file of their own. Null if there are none.
std::unique_ptr<File> open_mini_debug_info(const File& file);

}  // namespace perfpipe::elf
