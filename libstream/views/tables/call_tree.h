#pragma once

#include "views/tables/row_sums.h"

namespace perfpipe::tables {

// This is a forest of paths through a profile's stacks. It grows heaviest branch first and stops at
// its limits, so the small branches of a million stacks are never built.
class CallTree {
 public:
  enum class Direction : u8 { kToCallees, kToCallers };

  struct Line {
    RowKey key;
    u32 depth;
    RowSums::Sum self;
    RowSums::Sum total;
    u32 others = 0;  // if not 0, the line is the sum of that many small branches, and has no key
  };

  // With `is_root`, which is by place, each root stands for the innermost of its frames in a stack.
  // Without it the roots are those of the stacks.
  CallTree(const profile::StackTable& stacks, const RowLabels& labels, Direction direction,
           const std::vector<bool>* is_root, Limits limits);

  // Each line comes before its branches, and those come heaviest first.
  std::vector<Line> lines() const;

 private:
  // A walker is on its way through one stack.
  struct Walker {
    u64 key;  // that of the node which it is at
    const u32* at;
    u32 steps_left;
    u32 stack : 31;
    u32 root_runs : 1;
  };
  struct Node {
    Line line;
    std::span<Walker> walkers;
    u32 first_branch = 0;
    u32 branches = 0;
    bool is_shown = false;
  };

  void start_walkers(const std::vector<bool>* is_root);
  void add_branches(u32 parent, std::span<Walker> walkers);
  void expand(u32 node);
  bool step(Walker& walker) const;
  void add_to(RowSums::Sum& sum, const Walker& walker) const;

  const profile::StackTable& stacks_;
  const RowLabels& labels_;
  Direction direction_;
  std::vector<Walker> walkers_;
  std::vector<Node> nodes_;  // the first is above the roots
};

}  // namespace perfpipe::tables
