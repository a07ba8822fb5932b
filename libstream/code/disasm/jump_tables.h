#pragma once

#include <map>
#include <optional>
#include <vector>

#include "code/disasm/flow_graph.h"

namespace perfpipe::disasm {

// Indirect jumps are resolved by trying every address that the function mentions as a table of its
// labels, for as long as the entries land on its instructions.
class JumpTables {
 public:
  // The graph needs to have only its instructions so far.
  JumpTables(const elf::LoadedImage& image, FlowHints& hints, const FlowGraph& graph);

  // Targets are indexes of instructions. A tail call has none, and nullopt means "unknown".
  std::optional<std::vector<u32>> targets_of(u32 jump) const;

 private:
  std::vector<u32> read_table(u64 start, u64 limit) const;
  const std::vector<u32>* table_just_before(u32 jump) const;

  const elf::LoadedImage& image_;
  FlowHints& hints_;
  const FlowGraph& graph_;
  std::map<u64, std::vector<u32>> tables_;
  std::vector<u32> all_labels_;
};

}  // namespace perfpipe::disasm
