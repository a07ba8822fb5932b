#pragma once

#include <optional>
#include <string>

#include "base/build_id.h"

namespace perfpipe {

struct Inode {
  u32 device_major = 0;
  u32 device_minor = 0;
  u64 number = 0;
  u64 generation = 0;  // 0 where the map was read from /proc, which does not show it

  bool operator==(const Inode&) const = default;
};

// All that a recording says about which file was mapped.
struct ObjectId {
  std::string path;
  BuildId build_id;
  std::optional<Inode> inode;

  // False for "//anon", "[heap]", "[vdso]" and the like.
  bool is_file() const;
  // Memory with no image behind it, where code can only have been generated at run time.
  bool is_anonymous() const;
  bool is_vdso() const { return path == "[vdso]"; }

  // Equal exactly when the ids are, for use in tables.
  std::string key() const;

  bool operator==(const ObjectId&) const = default;
};

}  // namespace perfpipe
