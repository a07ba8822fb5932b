#pragma once

#include <vector>

#include "views/flame/labels.h"

namespace perfpipe::flame {

// The layout puts stacks side by side in order of their names. A frame is then a run of neighbours
// with a common prefix, and its weight the difference of two running sums, so no tree is built.
//
// In a comparison, a stack is as wide as it is after or, if it vanished, as it was before.
class Layout {
 public:
  struct Column {
    u32 row;     // in Stacks
    u32 shared;  // how many labels it has in common with the column on its left
  };

  struct Box {
    u32 node;   // its number among all frames, drawn or not, parents first; the root is 0
    u32 depth;  // the root, which stands for all stacks, has 0
    u32 label;
    u32 first_column;
    u32 end_column;
  };

  // Unless the comparison is `absolute`, what vanished keeps its share rather than its weight.
  Layout(const Stacks& stacks, const LabelTable& labels, bool absolute);

  const std::vector<Column>& columns() const { return columns_; }

  Box root() const { return {0, 0, 0, 0, static_cast<u32>(columns_.size())}; }
  // This picks at most `most` frames, in order of node. A frame's parents always come with it.
  std::vector<Box> widest_boxes(double min_width, size_t most) const;

  // These are fractions of the whole graph's width.
  double left(const Box& box) const { return edges_[box.first_column]; }
  double width(const Box& box) const { return edges_[box.end_column] - left(box); }

  Weights weights(const Box& box) const { return sums_[box.end_column] - sums_[box.first_column]; }
  // The stacks must have waits.
  ByState by_state(const Box& box) const;

 private:
  size_t common_depth(profile::Stack a, profile::Stack b) const;
  void order_columns();
  void measure_columns(bool absolute);

  const Stacks& stacks_;
  const LabelTable& labels_;
  std::vector<Column> columns_;
  // These have one more element than there are columns.
  std::vector<Weights> sums_;
  std::vector<ByState> state_sums_;
  std::vector<double> edges_;
};

}  // namespace perfpipe::flame
