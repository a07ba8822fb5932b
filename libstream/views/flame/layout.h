#pragma once

#include <vector>

#include "views/flame/stacks.h"

namespace perfpipe::flame {

// The layout puts stacks side by side in order of their names. A frame is then a run of neighbours
// with a common prefix, and its weight the difference of two running sums, so no tree is built.
//
// In a comparison, a stack is as wide as it is after or, if it vanished, as its share before.
class Layout {
 public:
  struct Column {
    u32 row;     // in Stacks
    u32 shared;  // how many frames it has in common with the column on its left
  };

  struct Box {
    u32 node;   // its number among all frames, drawn or not, parents first; the root is 0
    u32 depth;  // the root, which stands for all stacks, has 0
    u32 label;
    u32 first_column;
    u32 end_column;
  };

  explicit Layout(const Stacks& stacks);

  const Stacks& stacks() const { return stacks_; }
  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<u32>& labels_in_order() const { return labels_in_order_; }
  u32 rank_of(u32 label) const { return ranks_[label]; }

  Box root() const { return {0, 0, 0, 0, static_cast<u32>(columns_.size())}; }
  // This picks at most `most` frames, in order of node. A frame's parents always come with it.
  std::vector<Box> widest_boxes(double min_width, size_t most) const;

  // These are fractions of the whole graph's width.
  double left(const Box& box) const { return edges_[box.first_column]; }
  double width(const Box& box) const { return edges_[box.end_column] - left(box); }

  profile::Weight after(const Box& box) const { return within(after_sums_, box); }
  profile::Weight before(const Box& box) const { return within(before_sums_, box); }

 private:
  static profile::Weight within(const std::vector<profile::Weight>& sums, const Box& box) {
    return sums[box.end_column] - sums[box.first_column];
  }

  void rank_labels();
  void order_columns();
  void measure_columns();

  const Stacks& stacks_;
  std::vector<u32> labels_in_order_;
  std::vector<u32> ranks_;
  std::vector<Column> columns_;
  // These have one more element than there are columns.
  std::vector<profile::Weight> after_sums_;
  std::vector<profile::Weight> before_sums_;
  std::vector<double> edges_;
};

}  // namespace perfpipe::flame
