#include "views/tables/call_tree.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <queue>
#include <utility>

namespace perfpipe::tables {

CallTree::CallTree(const profile::StackTable& stacks, const RowLabels& labels, Direction direction,
                   const std::vector<bool>* is_root, Limits limits)
    : stacks_(stacks), labels_(labels), direction_(direction), nodes_(1) {
  start_walkers(is_root);
  add_branches(0, walkers_);
  if (nodes_.size() == 1) return;

  // Without limits, a function with a small share still gets a tree of its own size.
  constexpr double kLeastPart = 0.005;
  const profile::Weight whole = stacks.total();
  const double largest = is_root != nullptr ? nodes_[1].line.total.weight.percent_of(whole) : 100;
  const double least = limits.percent.value_or(limits.rows ? 0 : kLeastPart * largest);

  const auto is_lighter = [this](u32 a, u32 b) {
    const profile::Weight first = nodes_[a].line.total.weight;
    const profile::Weight second = nodes_[b].line.total.weight;
    return first != second ? second > first : a > b;
  };
  std::priority_queue<u32, std::vector<u32>, decltype(is_lighter)> waiting(is_lighter);
  const auto offer_branches = [&](const Node& node) {
    for (u32 branch = node.first_branch; branch < node.first_branch + node.branches; ++branch) {
      if (nodes_[branch].line.total.weight.percent_of(whole) >= least) waiting.push(branch);
    }
  };
  offer_branches(nodes_[0]);
  for (size_t left = limits.rows.value_or(~size_t{0}); left != 0 && !waiting.empty(); --left) {
    const u32 node = waiting.top();
    waiting.pop();
    expand(node);
    offer_branches(nodes_[node]);
  }
}

void CallTree::start_walkers(const std::vector<bool>* is_root) {
  std::vector<u32> last_stack(labels_.place_count(), RowLabels::kNone);
  for (u32 stack = 0; stack < stacks_.size(); ++stack) {
    const RowLabels::SplitStack split = labels_.split(stacks_.stack(stack));
    const profile::Stack places = split.places;
    const auto size = static_cast<u32>(places.size());
    const auto start_at = [&](u32 index) {
      const bool goes_up = direction_ == Direction::kToCallers;
      walkers_.push_back({RowKey{split.task, places[index]}.packed(), &places[index],
                          goes_up ? index : size - 1 - index, stack,
                          goes_up && labels_.running(places) == places[index]});
    };
    if (is_root == nullptr) {
      start_at(0);
      continue;
    }
    for (u32 index = size; index-- > 0;) {
      if ((*is_root)[places[index]] && std::exchange(last_stack[places[index]], stack) != stack)
        start_at(index);
    }
  }
}

void CallTree::add_to(RowSums::Sum& sum, const Walker& walker) const {
  sum += {stacks_.weight(walker.stack), stacks_.samples(walker.stack)};
}

void CallTree::add_branches(u32 parent, std::span<Walker> walkers) {
  boost::sort::pdqsort_branchless(walkers.begin(), walkers.end(),
                                  [](const Walker& a, const Walker& b) { return a.key < b.key; });
  const auto first = static_cast<u32>(nodes_.size());
  const u32 depth = parent == 0 ? 0 : nodes_[parent].line.depth + 1;
  while (!walkers.empty()) {
    const u64 key = walkers[0].key;
    Line line{RowKey::unpacked(key), depth, {}, {}};
    size_t count = 0;
    for (; count < walkers.size() && walkers[count].key == key; ++count) {
      add_to(line.total, walkers[count]);
      if (walkers[count].root_runs != 0) add_to(line.self, walkers[count]);
    }
    nodes_.push_back({line, walkers.first(count)});
    walkers = walkers.subspan(count);
  }
  std::sort(nodes_.begin() + first, nodes_.end(), [this](const Node& a, const Node& b) {
    if (a.line.total.weight != b.line.total.weight)
      return a.line.total.weight > b.line.total.weight;
    return labels_.comes_before(a.line.key, b.line.key);
  });
  nodes_[parent].first_branch = first;
  nodes_[parent].branches = static_cast<u32>(nodes_.size()) - first;
}

// A function that calls itself is passed in one step. This is false at the end of the stack.
bool CallTree::step(Walker& walker) const {
  const u32 place = *walker.at;
  while (*walker.at == place) {
    if (walker.steps_left == 0) return false;
    --walker.steps_left;
    walker.at += direction_ == Direction::kToCallers ? -1 : 1;
  }
  walker.key = RowKey{RowKey::unpacked(walker.key).task, *walker.at}.packed();
  return true;
}

void CallTree::expand(u32 node) {
  nodes_[node].is_shown = true;
  const std::span<Walker> walkers = nodes_[node].walkers;
  size_t going_on = 0;
  for (Walker& walker : walkers) {
    if (step(walker)) {
      walkers[going_on++] = walker;
    } else if (direction_ == Direction::kToCallees) {
      add_to(nodes_[node].line.self, walker);
    }
  }
  add_branches(node, walkers.first(going_on));
}

std::vector<CallTree::Line> CallTree::lines() const {
  std::vector<Line> lines;
  // Each entry is the branches of one node that have yet to be listed.
  std::vector<std::span<const Node>> open;
  const auto enter = [&](const Node& node) {
    if (node.branches != 0) open.emplace_back(&nodes_[node.first_branch], node.branches);
  };
  enter(nodes_[0]);
  while (!open.empty()) {
    const std::span<const Node> branches = open.back();
    open.pop_back();
    if (branches[0].is_shown) {
      lines.push_back(branches[0].line);
      if (branches.size() > 1) open.push_back(branches.subspan(1));
      enter(branches[0]);
      continue;
    }
    Line rest{
        branches[0].line.key, branches[0].line.depth, {}, {}, static_cast<u32>(branches.size())};
    for (const Node& branch : branches) {
      rest.total += branch.line.total;
      // Towards callees, each sample is in the Self of exactly one line.
      rest.self += direction_ == Direction::kToCallees ? branch.line.total : branch.line.self;
    }
    lines.push_back(rest);
  }
  return lines;
}

}  // namespace perfpipe::tables
