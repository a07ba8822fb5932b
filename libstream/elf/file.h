#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/build_id.h"
#include "base/fd.h"

struct Elf;
struct Dwarf;

namespace perfpipe::elf {

// One ELF image. libelf and libdw have no locks, so one thread at a time may use it.
class File {
 public:
  // Null if it is not ELF, or is too broken to use.
  static std::unique_ptr<File> open(Fd fd, std::string path);
  static std::unique_ptr<File> from_image(std::string image, std::string name);
  ~File();

  const std::string& path() const;
  const BuildId& build_id() const;
  u16 machine() const;  // EM_*

  // Through the load segment that holds the offset.
  std::optional<ElfAddress> address_of(FileOffset offset) const;
  // The file's bytes from `address` to the end of its segment; empty if there are none.
  Bytes bytes_at(ElfAddress address) const;

  Elf* handle() const;
  // Opened on first use, with compressed sections and dwz's shared file in place. Null if none.
  Dwarf* dwarf();
};

}  // namespace perfpipe::elf
