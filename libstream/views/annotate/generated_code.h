#pragma once

#include <vector>

#include "code/jit/lists.h"
#include "views/annotate/routine.h"

namespace perfpipe::annotate {

// This follows the runtimes of one recording, and reads their code from jitdumps once it is over.
class GeneratedCode {
 public:
  GeneratedCode(const objects::SearchPaths& paths, const Origin& origin, const Log& log);
  GeneratedCode(const GeneratedCode&) = delete;

  void note(const Record& record, process::Table& processes) { lives_.note(record, processes); }
  // The routine gets the code that ran at that address of that process, at that time.
  void find(Routine& routine, i32 pid, Address address, std::optional<u64> time);

 private:
  jit::Search search_;
  jit::Lives lives_;
  HashMap<i32, std::vector<std::shared_ptr<jit::Life>>> by_pid_;  // the latest last
};

}  // namespace perfpipe::annotate
