#pragma once

#include <optional>
#include <vector>

#include "base/log.h"
#include "views/datatype/declarations.h"

namespace perfpipe::datatype {

// Follows types forwards through one function until nothing changes. Where paths join, only what
// holds on all of them is kept.
class Analysis {
 public:
  Analysis(Program& program, const types::FunctionScopes& function);

  Program& program() const { return program_; }
  const types::FunctionScopes& function() const { return function_; }
  const FlowGraph& graph() const { return graph_; }
  const Declarations& declarations() const { return declarations_; }

  State state_before(u32 instruction) const;

  // Writes out the function with each step that was tracked through it.
  void trace(const Log& log) const;

 private:
  void solve();
  State state_entering(u32 block) const;

  Program& program_;
  const types::FunctionScopes& function_;
  FlowGraph graph_;
  Declarations declarations_;
  std::vector<std::optional<State>> on_entry_;  // of each block that has been reached
};

}  // namespace perfpipe::datatype
