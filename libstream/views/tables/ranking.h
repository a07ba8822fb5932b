#pragma once

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <span>

#include "views/tables/table.h"

namespace perfpipe::tables {

// This puts the rows that are within the limits first and in order, and gives their number.
template <class Row>
size_t rank(std::vector<Row>& rows, Limits limits, const auto& percent_of,
            const auto& comes_before) {
  auto end = rows.end();
  if (limits.percent) {
    end = std::partition(rows.begin(), end,
                         [&](const Row& row) { return percent_of(row) >= *limits.percent; });
  }
  const size_t shown = std::min<size_t>(end - rows.begin(), limits.rows.value_or(rows.size()));
  std::nth_element(rows.begin(), rows.begin() + shown, end, comes_before);
  boost::sort::pdqsort(rows.begin(), rows.begin() + shown, comes_before);
  return shown;
}

}  // namespace perfpipe::tables
