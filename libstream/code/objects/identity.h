#pragma once

#include <optional>
#include <string_view>

#include "base/fd.h"
#include "event/object_id.h"
#include "event/origin.h"

namespace perfpipe::objects {

// Whether a file is the one that was mapped, where there is no build id to tell.
struct Likeness {
  enum class Grade : u8 {
    kSame,
    kPossible,    // nothing speaks against it, but too little for it
    kOtherInode,  // on the recording's host, it is not the file; elsewhere it may be a copy
    kRewritten,
  };

  Grade grade;
  std::string_view reason;
};

// False if the recording has no wall-clock time to tell by.
bool has_changed_since(const struct stat& status, const Origin& origin,
                       std::optional<u64> mapped_at);

Likeness compare_by_inode(const Fd& file, const ObjectId& id, const Origin& origin,
                          std::optional<u64> mapped_at);

}  // namespace perfpipe::objects
