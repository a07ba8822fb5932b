#include "views/flame/layout.h"

#include <algorithm>
#include <tuple>

namespace perfpipe::flame {

Layout::Layout(const Stacks& stacks, const LabelTable& labels, bool absolute)
    : stacks_(stacks), labels_(labels) {
  order_columns();
  measure_columns(absolute);
}

size_t Layout::common_depth(profile::Stack a, profile::Stack b) const {
  const auto share_a_box = [this](u32 left, u32 right) {
    return left == right || labels_.label_of(left) == labels_.label_of(right);
  };
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end(), share_a_box).first - a.begin();
}

void Layout::order_columns() {
  columns_.resize(stacks_.size());
  for (u32 row = 0; row < stacks_.size(); ++row) columns_[row].row = row;
  const auto place_of = [this](u32 frame) { return labels_.place_of(frame); };
  std::sort(columns_.begin(), columns_.end(), [&](const Column& left, const Column& right) {
    const profile::Stack a = stacks_.stack(left.row);
    const profile::Stack b = stacks_.stack(right.row);
    const size_t at = common_depth(a, b);
    if (at < a.size() && at < b.size()) return labels_.label_of(a[at]) < labels_.label_of(b[at]);
    // A function's own weight goes to the right of what it calls.
    if (a.size() != b.size()) return a.size() > b.size();
    return std::ranges::lexicographical_compare(a, b, {}, place_of, place_of);
  });

  profile::Stack previous;
  for (Column& column : columns_) {
    column.shared = common_depth(previous, stacks_.stack(column.row));
    previous = stacks_.stack(column.row);
  }
}

void Layout::measure_columns(bool absolute) {
  const Weights& total = stacks_.total();
  sums_.resize(1);
  state_sums_.resize(1);
  edges_.resize(1);
  for (const Column& column : columns_) {
    const Weights& weights = stacks_.weights(column.row);
    sums_.push_back(Weights(sums_.back()) += weights);
    edges_.push_back(edges_.back() +
                     (weights.after.is_zero()
                          ? weights.before.percent_of(absolute ? total.after : total.before)
                          : weights.after.percent_of(total.after)));
    if (!stacks_.has_waits()) continue;
    state_sums_.push_back(state_sums_.back());
    state_sums_.back()[static_cast<size_t>(stacks_.state(column.row))] += weights.after;
  }
  const double whole = edges_.back();
  for (double& edge : edges_) edge /= whole;
}

ByState Layout::by_state(const Box& box) const {
  ByState parts;
  for (size_t state = 0; state < parts.size(); ++state) {
    parts[state] = state_sums_[box.end_column][state] - state_sums_[box.first_column][state];
  }
  return parts;
}

std::vector<Layout::Box> Layout::widest_boxes(double min_width, size_t most) const {
  std::vector<Box> boxes = {root()};
  std::vector<Box> open;
  const auto close_down_to = [&](size_t depth, u32 end_column) {
    for (; open.size() > depth; open.pop_back()) {
      open.back().end_column = end_column;
      if (width(open.back()) >= min_width) boxes.push_back(open.back());
    }
  };
  u32 node = 0;
  for (u32 at = 0; at < columns_.size(); ++at) {
    close_down_to(columns_[at].shared, at);
    for (const u32 frame : stacks_.stack(columns_[at].row).subspan(open.size())) {
      open.push_back({++node, static_cast<u32>(open.size() + 1), labels_.label_of(frame), at, at});
    }
  }
  close_down_to(0, columns_.size());

  if (boxes.size() > most) {
    std::nth_element(boxes.begin(), boxes.begin() + most, boxes.end(), [&](auto& a, auto& b) {
      return std::tuple(-width(a), a.node) < std::tuple(-width(b), b.node);
    });
    boxes.resize(most);
  }
  std::sort(boxes.begin(), boxes.end(), [](auto& a, auto& b) { return a.node < b.node; });
  return boxes;
}

}  // namespace perfpipe::flame
