#include "views/tables/row_sums.h"

#include <algorithm>
#include <utility>

namespace perfpipe::tables {

inline u32 RowSums::row_of(RowKey key) {
  u32& row = key.task == 0 ? rows_of_first_task_[key.place]
                           : other_rows_.try_emplace(key.packed(), RowLabels::kNone).first->second;
  if (row == RowLabels::kNone) {
    row = static_cast<u32>(rows_.size());
    rows_.push_back({key});
    last_stack_.push_back(RowLabels::kNone);
  }
  return row;
}

void RowSums::add(const profile::StackTable& stacks, const RowLabels& labels) {
  rows_of_first_task_.resize(labels.place_count(), RowLabels::kNone);
  std::ranges::fill(last_stack_, RowLabels::kNone);
  for (u32 stack = 0; stack < stacks.size(); ++stack) {
    const Sum sum{stacks.weight(stack), stacks.samples(stack)};
    const auto [task, places] = labels.split(stacks.stack(stack));
    for (const u32 place : places) {
      const u32 row = row_of({task, place});
      // Recursion counts once.
      if (std::exchange(last_stack_[row], stack) != stack) rows_[row].total += sum;
    }
    rows_[row_of({task, labels.running(places)})].self += sum;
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
