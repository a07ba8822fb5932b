// A library can run from where it lies in an archive, such as an APK, a JAR or a tar file.
#pragma once

#include <optional>
#include <string>

#include "base/fd.h"

namespace perfpipe::elf {

struct Member {
  u64 start;
  std::string image;
};

// Only an image that is uncompressed and starts a page can be mapped. So this knows no archive's
// format: it looks back from `offset` for an ELF header whose image reaches that far.
std::optional<Member> member_around(const Fd& archive, FileOffset offset);

}  // namespace perfpipe::elf
