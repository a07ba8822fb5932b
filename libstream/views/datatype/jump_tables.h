#pragma once

#include <map>
#include <optional>
#include <vector>

#include "views/datatype/flow_graph.h"

namespace perfpipe::datatype {

// Where a function's indirect jumps can lead. Every address that the function mentions is tried as
// a table of its labels, for as long as the entries land on its instructions.
class JumpTables {
 public:
  // Uses only the graph's instructions.
  JumpTables(Program& program, const FlowGraph& graph);

  // Instructions, by index. None for a tail call, and nothing if they cannot be told.
  std::optional<std::vector<u32>> targets_of(u32 jump) const;

 private:
  std::vector<u32> read_table(u64 start, u64 limit) const;
  const std::vector<u32>* table_just_before(u32 jump) const;

  Program& program_;
  const FlowGraph& graph_;
  std::map<u64, std::vector<u32>> tables_;
  std::vector<u32> all_labels_;
};

}  // namespace perfpipe::datatype
