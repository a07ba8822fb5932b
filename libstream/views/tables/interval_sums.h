#pragma once

#include <tuple>

#include "views/tables/row_sums.h"

namespace perfpipe::tables {

// This adds up what ran in each interval of time. A wait costs the same however many it spans.
class IntervalSums {
 public:
  struct Share {
    RowKey key;
    profile::Weight weight;
  };
  struct Interval {
    u64 number = 0;  // from the start of the recording
    u64 count = 1;   // more only for a long run of empty ones
    RowSums::Sum sum = {};
    std::vector<Share> leaders = {};  // heaviest first
  };

  static constexpr size_t kLeaders = 3;
  static constexpr u64 kMostIntervals = 1'000'000;

  IntervalSums(const RowLabels& labels, u64 length) : labels_(labels), length_(length) {}

  // This throws UsageError for a sample that has no time.
  void add(const profile::Admitted& sample);

  u64 length() const { return length_; }
  // This is the time at which the first interval starts.
  u64 start() const { return start_; }
  // The result has no holes. With `whole_recording` it also has the empty intervals at both ends.
  std::vector<Interval> intervals(const profile::Profile& profile, bool whole_recording) const;

 private:
  struct Cell {
    RowSums::Sum sum;
    i64 more_waits = 0;  // how the number of waits that fill an interval changes with this one
  };
  // The parts are the interval, Admitted::part and the row.
  using Key = std::tuple<u64, u32, u64>;

  Interval sum_up(u64 number, const HashMap<u64, RowSums::Sum>& sums) const;

  const RowLabels& labels_;
  u64 length_;
  u64 start_ = 0;
  HashMap<Key, Cell> cells_;
};

}  // namespace perfpipe::tables
