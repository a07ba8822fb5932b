// Reaching the very file that a process has mapped, which its path may no longer lead to.
#pragma once

#include <optional>

#include "code/objects/store.h"
#include "event/record.h"

namespace perfpipe::capture {

// Tries the views of thread `tid` and of its process, then our own, and takes the first file that
// has the mapping's build id or, where it has none, its inode. If `mapped_at` (wall-clock time) is
// given, the file must not have changed since.
std::optional<objects::VerifiedFile> open_mapped_object(const Mapping& mapping, i32 tid,
                                                        std::optional<u64> mapped_at);

// Empty unless it is an ELF file that has one.
BuildId build_id_of(const Fd& file);
// 0 if the file system does not tell.
u64 generation_of(const Fd& file);

}  // namespace perfpipe::capture
