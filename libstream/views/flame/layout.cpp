#include "views/flame/layout.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace perfpipe::flame {
namespace {

size_t common_depth(profile::Stack a, profile::Stack b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

}  // namespace

Layout::Layout(const Stacks& stacks) : stacks_(stacks) {
  rank_labels();
  order_columns();
  measure_columns();
}

void Layout::rank_labels() {
  labels_in_order_.resize(stacks_.label_count());
  std::iota(labels_in_order_.begin(), labels_in_order_.end(), 0);
  std::sort(labels_in_order_.begin(), labels_in_order_.end(), [&](u32 a, u32 b) {
    const profile::MarkedName left = stacks_.label(a);
    const profile::MarkedName right = stacks_.label(b);
    return std::tie(left.name, left.kind) < std::tie(right.name, right.kind);
  });
  ranks_.resize(labels_in_order_.size());
  for (u32 rank = 0; rank < ranks_.size(); ++rank) ranks_[labels_in_order_[rank]] = rank;
}

void Layout::order_columns() {
  columns_.resize(stacks_.size());
  for (u32 row = 0; row < stacks_.size(); ++row) columns_[row].row = row;
  std::sort(columns_.begin(), columns_.end(), [&](const Column& left, const Column& right) {
    const profile::Stack a = stacks_.stack(left.row);
    const profile::Stack b = stacks_.stack(right.row);
    const size_t at = common_depth(a, b);
    // A function's own weight goes to the right of what it calls.
    if (at == a.size() || at == b.size()) return a.size() > b.size();
    return ranks_[a[at]] < ranks_[b[at]];
  });

  profile::Stack previous;
  for (Column& column : columns_) {
    column.shared = common_depth(previous, stacks_.stack(column.row));
    previous = stacks_.stack(column.row);
  }
}

void Layout::measure_columns() {
  after_sums_.resize(columns_.size() + 1);
  before_sums_.resize(columns_.size() + 1);
  for (size_t at = 0; at < columns_.size(); ++at) {
    (after_sums_[at + 1] = after_sums_[at]) += stacks_.after(columns_[at].row);
    (before_sums_[at + 1] = before_sums_[at]) += stacks_.before(columns_[at].row);
  }

  edges_.push_back(0);
  for (const Column& column : columns_) {
    const profile::Weight weight = stacks_.after(column.row);
    edges_.push_back(edges_.back() + (weight.is_zero()
                                          ? stacks_.before(column.row).percent_of(before(root()))
                                          : weight.percent_of(after(root()))));
  }
  const double whole = edges_.back();
  for (double& edge : edges_) edge /= whole;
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
    for (const u32 label : stacks_.stack(columns_[at].row).subspan(open.size())) {
      open.push_back({++node, static_cast<u32>(open.size() + 1), label, at, at});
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
