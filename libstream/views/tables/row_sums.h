#pragma once

#include "views/tables/row_labels.h"

namespace perfpipe::tables {

// This adds up stacks by row. Its memory grows with the rows, however many stacks pass through.
class RowSums {
 public:
  struct Sum {
    profile::Weight weight;
    u64 samples = 0;

    void operator+=(const Sum& more) {
      weight += more.weight;
      samples += more.samples;
    }
  };
  struct Row {
    RowKey key;
    Sum self = {};   // where it was running
    Sum total = {};  // where it was anywhere on the stack
  };

  void add(const profile::StackTable& stacks, const RowLabels& labels);
  void add(RowLabels::SplitStack stack, Sum sum, const RowLabels& labels);
  const std::vector<Row>& rows() const { return rows_; }

 private:
  u32 row_of(RowKey key);

  std::vector<Row> rows_;
  // Most tables have no task key, and then a frame costs no hashing.
  std::vector<u32> rows_of_first_task_;  // by place
  HashMap<u64, u32> other_rows_;
  u64 stacks_ = 0;
  std::vector<u64> last_stack_;  // by row: the last that counted towards its total
};

void add_shares(JsonMembers& json, RowSums::Sum self, RowSums::Sum total, profile::Weight whole,
                profile::Unit unit);

}  // namespace perfpipe::tables
