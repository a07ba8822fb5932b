#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "event/object_id.h"
#include "event/origin.h"
#include "objects/binary.h"

namespace perfpipe::objects {

struct SearchPaths {
  std::string symfs;
  std::vector<std::string> debug_dirs;
};

// Why no file may name an object's addresses.
enum class Refusal : u8 {
  kNone,
  kMissing,     // no candidate exists
  kChanged,     // the file at that path is not the one that ran
  kUnreadable,  // it cannot be opened, or is not usable ELF
  kOtherHost,   // the recording holds too little to tell, and was not made here
};

// The `why` of a frame: "file-missing", "file-changed", "file-unreadable", "other-host".
std::string_view name_of(Refusal refusal);

struct Found {
  Binary* binary = nullptr;  // owned by the finder
  Refusal refusal = Refusal::kNone;
  bool verified = false;  // false if only the path speaks for it
};

// Finds the file that ran, and never another. A binary is loaded once, however many ids lead to it.
class Finder {
 public:
  Finder(SearchPaths paths, const Log& log);
  ~Finder();

  // `mapped_at` is a moment, on the recording's clock, when the object was mapped: a file without
  // a build id must not have changed since. Serves "[vdso]" too.
  Found find(const ObjectId& id, const Origin& origin, std::optional<u64> mapped_at);
};

}  // namespace perfpipe::objects
