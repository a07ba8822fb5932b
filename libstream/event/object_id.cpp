#include "event/object_id.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace perfpipe {

bool ObjectId::is_file() const {
  // "//toolong" and "//enomem" stand for paths that the kernel could not give.
  return path.starts_with('/') && !path.starts_with("//") && !is_anonymous();
}

bool ObjectId::is_anonymous() const {
  constexpr std::array<std::string_view, 7> kPrefixes = {
      "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[heap]", "[stack", "[anon"};
  // Runtimes that never map code writable and executable at once map a memfd twice.
  if (path.starts_with("/memfd:") && build_id.empty()) return true;
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return path.starts_with(prefix); });
}

std::string ObjectId::key() const {
  const Inode node = inode.value_or(Inode());
  return fmt::format("{} {}:{}:{}:{} {}", build_id.hex(), node.device_major, node.device_minor,
                     node.number, node.generation, path);
}

}  // namespace perfpipe
