// To get huge pages, some programs replace their text with a copy in anonymous memory, and the
// kernel then reports no file there. Where the bytes in the process are those of the file, the
// recorder says that the file is mapped again. Readers, perf included, need to know nothing of it.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "process/table.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {

// This serves a process that was running already. It appends the maps of files that its copies
// stand for. They follow, and so replace, the anonymous ones.
void append_moved_text(std::vector<ProcMap>& maps, i32 tid);

// This serves processes that move their text during the recording.
class MovedText {
 public:
  // `processes` must not have seen the record yet.
  void note(const Record& record, process::Table& processes);
  // Call it after each round, whose end is `time`. It gives the maps that have been proven.
  void check(u64 time, const std::function<void(const ProcMap& map, u64 since)>& restore);

 private:
  struct Claim {
    Mapping mapping;  // of the file, and of what is still to be compared
    bool is_anonymous;
    std::optional<u64> since;  // empty once the round of the anonymous map is over
    int tries_left;
  };

  std::deque<Claim> claims_;
};

}  // namespace perfpipe::recorder
