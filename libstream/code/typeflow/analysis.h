#pragma once

#include <optional>
#include <vector>

#include "base/log.h"
#include "code/typeflow/declarations.h"

namespace perfpipe::typeflow {

// This data flow analysis follows types forwards through one function until nothing changes. Where
// paths join, it keeps only what holds on all of them.
class Analysis {
 public:
  Analysis(Program& program, const types::FunctionScopes& function);

  Program& program() const { return program_; }
  const types::FunctionScopes& function() const { return function_; }
  const disasm::FlowGraph& graph() const { return graph_; }
  const Declarations& declarations() const { return declarations_; }

  State state_before(u32 instruction) const;
  // This holds if the function anywhere takes objects of the type for an array, as in p[i].x.
  bool indexes(const Type& type) const;
  // The usage is that of one of the instruction's memory operands.
  Usage usage_of(u32 instruction, const disasm::Memory& memory) const;

  // The log gets the function's instructions, each with what it changed.
  void trace(const Log& log) const;

 private:
  void solve();
  HashSet<u64> find_indexed_types() const;
  State state_entering(u32 block) const;

  Program& program_;
  const types::FunctionScopes& function_;
  disasm::FlowGraph graph_;
  Declarations declarations_;
  std::vector<std::optional<State>> on_entry_;         // of each block that has been reached
  mutable std::optional<HashSet<u64>> indexed_types_;  // by fingerprint
};

}  // namespace perfpipe::typeflow
