#pragma once

#include <optional>
#include <string_view>

#include "code/elf/file.h"

// These links lead from one ELF file to another that holds its debug info.
namespace perfpipe::elf {

// .gnu_debuglink leads from a stripped binary to its debug file.
struct DebugLink {
  std::string_view name;
  u32 crc;

  static std::optional<DebugLink> in(const File& file);
  // This is slow, since it reads all of `target`.
  bool has_same_crc(const File& target) const;
};

// .gnu_debugaltlink or .debug_sup leads from a debug file to the one that dwz made it share.
struct SharedLink {
  std::string_view path;
  BuildId id;

  static std::optional<SharedLink> in(const File& file);
  bool leads_to(const File& target) const;
};

// .gnu_debugdata holds symbols as a compressed ELF file. The result is null if there is none.
std::unique_ptr<File> open_mini_debug_info(const File& file);

}  // namespace perfpipe::elf
