#include "event/object_id.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace perfpipe {

ObjectKind ObjectId::kind() const {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return path.starts_with(prefix); });
  };
  // Runtimes that never map code writable and executable at once map a memfd twice.
  if ((path.starts_with("/memfd:") && build_id.empty()) ||
      starts_with_any(
          {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[heap]", "[stack", "[anon"})) {
    return ObjectKind::kAnonymous;
  }
  if (is_vdso()) return ObjectKind::kVdso;
  if (starts_with_any({"[kernel.kallsyms", "[guest.kernel.kallsyms"})) return ObjectKind::kKernel;
  if (base_name(path).starts_with("jit-") && path.ends_with(".dump")) return ObjectKind::kJitdump;
  // "//toolong" and "//enomem" stand for paths that the kernel could not give.
  return path.starts_with('/') && !path.starts_with("//") ? ObjectKind::kFile : ObjectKind::kOther;
}

bool ObjectId::is_kernel_image(CpuMode mode) const {
  const bool is_kernel_mode = mode == CpuMode::kKernel || mode == CpuMode::kGuestKernel;
  return kind() == ObjectKind::kKernel || (is_kernel_mode && path.find("vmlinux") != path.npos);
}

std::string ObjectId::module_name() const {
  std::string_view name = base_name(path);
  if (kind() == ObjectKind::kKernel) return {};
  if (take_prefix(name, "[")) {
    name = name.substr(0, name.find(']'));
  } else if (name.find(".ko") == name.npos) {
    return {};
  }
  std::string result(name.substr(0, name.find(".ko")));
  std::ranges::replace(result, '-', '_');
  return result;
}

std::string ObjectId::key() const {
  const Inode node = inode.value_or(Inode());
  return fmt::format("{} {}:{}:{}:{} {}", build_id.hex(), node.device_major, node.device_minor,
                     node.number, node.generation, path);
}

}  // namespace perfpipe
