#pragma once

#include "base/hash.h"
#include "record/capture/code_map.h"
#include "record/capture/keeper.h"
#include "record/capture/ring_record.h"

namespace perfpipe::capture {

// Follows map and task records, as far as trimming stacks and keeping objects need.
class ProcessTable {
 public:
  // `keeper` may be null.
  explicit ProcessTable(Keeper* keeper) : keeper_(keeper) {}

  void note(const RingRecord& record);
  const CodeMap& code_of(i32 pid) const;

 private:
  struct Process {
    CodeMap code;
    HashSet<i32> threads;
  };

  void note_map(const RingRecord& record);
  void note_exec(i32 pid);
  void note_task(const RingRecord& record);

  Keeper* keeper_;
  HashMap<i32, Process> processes_;
  const CodeMap no_code_{};
};

}  // namespace perfpipe::capture
