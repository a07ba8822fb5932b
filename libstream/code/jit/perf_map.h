// A perf map has a line of "START SIZE NAME" for each function, and no times. The recorder's copy
// has notes among those lines, which other readers skip as they would any junk.
#pragma once

#include "code/jit/jit_table.h"

namespace perfpipe::jit {

// The lines that follow were written within these times.
std::string note_on_times(u64 after, u64 by);
// The process is a JVM that was started with or without -XX:+PreserveFramePointer.
std::string note_on_frame_pointers(bool are_preserved);

class PerfMapReader {
 public:
  // This takes the part of the file that it has not seen, and returns how much of that it used:
  // the runtime may be in the middle of writing the rest.
  size_t read(Bytes text, JitTable& table);

  std::optional<bool> preserves_frame_pointers() const { return preserves_frame_pointers_; }

 private:
  u64 listed_after_ = 0;
  u64 listed_by_ = kNever;
  std::optional<bool> preserves_frame_pointers_;
};

}  // namespace perfpipe::jit
