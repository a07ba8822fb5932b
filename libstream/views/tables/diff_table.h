#pragma once

#include "views/tables/top_table.h"

namespace perfpipe::tables {

struct DiffOptions {
  bool absolute = false;             // compare weights rather than shares
  std::optional<double> fail_above;  // in percentage points
};

struct DiffSide {
  const profile::Profile& profile;
  const RowLabels& labels;
};

// This view ranks rows by how much they changed. The result is false if a share grew by more than
// `fail_above` and beyond noise, whether or not its row is within the limits.
bool print_diff(DiffSide before, DiffSide after, DiffOptions diff, TableOptions options,
                Printer& printer, const Log& log);

}  // namespace perfpipe::tables
