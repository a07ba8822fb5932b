#include "views/tables/row_sums.h"

#include <utility>

namespace perfpipe::tables {

inline u32 RowSums::row_of(RowKey key) {
  u32& row = key.task == 0 ? rows_of_first_task_[key.place]
                           : other_rows_.try_emplace(key.packed(), RowLabels::kNone).first->second;
  if (row == RowLabels::kNone) {
    row = static_cast<u32>(rows_.size());
    rows_.push_back({key});
    last_stack_.push_back(0);
  }
  return row;
}

void RowSums::add(RowLabels::SplitStack stack, Sum sum, const RowLabels& labels) {
  rows_of_first_task_.resize(labels.place_count(), RowLabels::kNone);
  ++stacks_;
  for (const u32 place : stack.places) {
    const u32 row = row_of({stack.task, place});
    // Recursion counts once.
    if (std::exchange(last_stack_[row], stacks_) != stacks_) rows_[row].total += sum;
  }
  rows_[row_of({stack.task, labels.running(stack.places)})].self += sum;
}

void RowSums::add(const profile::StackTable& stacks, const RowLabels& labels) {
  for (u32 row = 0; row < stacks.size(); ++row) {
    add(labels.split(stacks.stack(row)), {stacks.weight(row), stacks.samples(row)}, labels);
  }
}

void add_shares(JsonMembers& json, RowSums::Sum self, RowSums::Sum total, profile::Weight whole,
                profile::Unit unit) {
  json.add_share("self", self.weight, whole);
  json.add_share("total", total.weight, whole);
  if (unit == profile::Unit::kUnknown) return;
  json.add_count("self_samples", self.samples);
  json.add_count("total_samples", total.samples);
}

}  // namespace perfpipe::tables
