#include "code/elf/archive.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>

#include "base/file_watch.h"

namespace perfpipe::elf {
namespace {

constexpr u64 kSmallestPage = 4096;

// The section table comes last. An image without one may take all that is left.
template <class Header>
u64 size_of_image(Bytes start) {
  const auto header = load<Header>(start.data());
  return header.e_shnum == 0 ? ~u64{0} : header.e_shoff + u64{header.e_shnum} * header.e_shentsize;
}

}  // namespace

std::optional<Member> member_around(const Fd& archive, FileOffset offset) {
  const struct stat status = archive.status();
  const auto place = static_cast<u64>(offset);
  if (std::cmp_greater_equal(place, status.st_size)) return std::nullopt;
  for (u64 start = place - place % kSmallestPage; start > 0; start -= kSmallestPage) {
    const std::string header = read_at(archive, start, sizeof(Elf64_Ehdr));
    if (header.size() < sizeof(Elf64_Ehdr) || !header.starts_with(ELFMAG)) continue;
    const u64 size = header[EI_CLASS] == ELFCLASS32 ? size_of_image<Elf32_Ehdr>(header)
                                                    : size_of_image<Elf64_Ehdr>(header);
    // A library may hold smaller images as data.
    if (place - start >= size) continue;
    Member member{start, read_at(archive, start, std::min<u64>(size, status.st_size - start))};
    if (!is_same_version(status, archive.status())) break;
    return member;
  }
  return std::nullopt;
}

}  // namespace perfpipe::elf
