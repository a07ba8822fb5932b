#pragma once

#include <optional>
#include <string>

#include "base/build_id.h"
#include "event/cpu_mode.h"

namespace perfpipe {

struct Inode {
  u32 device_major = 0;
  u32 device_minor = 0;
  u64 number = 0;
  u64 generation = 0;  // 0 where the map was read from /proc, which does not show it

  bool operator==(const Inode&) const = default;
};

// What a path in a recording stands for.
enum class ObjectKind : u8 {
  kFile,
  kJitdump,    // a file that a runtime maps only to announce it
  kAnonymous,  // memory with no image behind it, where code can only have been generated
  kVdso,
  kKernel,  // the host's or a guest's
  kOther,   // "[vsyscall]", "//toolong", or a module that is known only by name
};

// All that a recording says about which file was mapped.
struct ObjectId {
  std::string path;
  BuildId build_id;
  std::optional<Inode> inode;

  // This is the one place that reads a meaning into a path.
  ObjectKind kind() const;
  bool is_file() const { return kind() <= ObjectKind::kJitdump; }
  bool is_anonymous() const { return kind() == ObjectKind::kAnonymous; }
  bool is_vdso() const { return path == std::string_view("[vdso]"); }
  // A kernel's path may also be that of its vmlinux.
  bool is_kernel_image(CpuMode mode) const;
  // For an object in the kernel's space, this is the module's name as kallsyms spells it:
  // "[snd-hda]" and "/lib/modules/…/snd-hda.ko.xz" are both "snd_hda". It is empty for others.
  std::string module_name() const;

  // Equal exactly when the ids are, for use in tables.
  std::string key() const;

  bool operator==(const ObjectId&) const = default;
};

}  // namespace perfpipe
