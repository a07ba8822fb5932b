// This decides whether a file is the one that was mapped.
#pragma once

#include <optional>
#include <string_view>

#include "base/fd.h"
#include "code/objects/store.h"
#include "event/record.h"

namespace perfpipe::objects {

// A file without a build id can be judged only by its inode and its times.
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

// A recording without wall-clock time shows no change.
bool has_changed_since(const struct stat& status, const Origin& origin,
                       std::optional<u64> mapped_at);

// These two serve a recording that has no clock and names no host.
bool is_surely_inode(const Fd& file, const Inode& inode);
bool was_surely_written_since(const struct stat& status, std::optional<u64> mapped_at);

// Within one boot, perf's default clock is close to CLOCK_MONOTONIC.
u64 likely_wall_time(const Origin& origin, u64 time);

Likeness compare_by_inode(const Fd& file, const ObjectId& id, const Origin& origin,
                          std::optional<u64> mapped_at);

// A live process's file may no longer be at its path, so this also looks through /proc. If
// `mapped_at` (wall-clock time) is given, the file must not have changed since.
std::optional<VerifiedFile> open_mapped_file(const Mapping& mapping, i32 tid,
                                             std::optional<u64> mapped_at);

// This adds the build id and the inode's generation, which /proc/PID/maps does not show.
ObjectId completed_id(ObjectId id, const Fd& file);

}  // namespace perfpipe::objects
