// A pipe is locked while either end copies, so a writer and a reader take turns. It is
// faster to lend the pipe the writer's own pages. But those may be written again only once
// nobody holds them, and a reader that splices, as pv does, passes them on. So they are lent only
// to a reader that has promised to copy, which it does by holding a lock on the pipe.
#pragma once

#include "base/types.h"

namespace perfpipe::io {

// This is the default of fs.pipe-max-size.
inline constexpr size_t kPipeSize = size_t{1} << 20;

// Lets a pipe hold kPipeSize, if the system allows. Does nothing to other files.
void enlarge_pipe(int fd);

// The reading end calls this. The promise lasts until this process closes the pipe.
void promise_to_copy(int pipe);

// The writing end asks this. Bytes that were lent are free again once kPipeSize more have followed
// them, provided that this is still true then.
bool may_lend_to(int pipe);
// Returns how many bytes the pipe took. It is less than all only if there was an error.
size_t lend(int pipe, Bytes bytes);

}  // namespace perfpipe::io
