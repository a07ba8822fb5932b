#pragma once

#include <utility>
#include <vector>

#include "base/hash.h"

namespace perfpipe::flame {

// The grid sums weight by stack, thread and bucket of time. Buckets start narrow, and are merged in
// pairs as the span grows, so that memory does not follow the number of samples.
class TimeGrid {
 public:
  static constexpr i64 kMostBuckets = 512;
  // An axis with so many is still of use, so detail beyond that is given up to save memory.
  static constexpr i64 kEnoughBuckets = 64;
  static constexpr size_t kManyCells = 1'000'000;

  struct Series {
    u32 stack;
    u32 thread;

    bool operator==(const Series&) const = default;
  };

  // Each of the `length` buckets from `first` on holds `weight`.
  struct Run {
    Series series;
    i64 first;
    i64 length;
    double weight;
  };

  // Bucket 0 starts at the origin, and an earlier one has a negative number.
  explicit TimeGrid(u64 origin) : origin_(origin) {}

  void add_moment(Series series, u64 time, double weight);
  // A wait weighs its nanoseconds, and gives each bucket those that fall in it.
  void add_wait(Series series, u64 start, u64 duration);

  void merge_bucket_pairs();
  // `renumber` may change a series, and says whether to keep it. Those that become equal are added.
  template <class Renumber>
  void regroup(Renumber renumber) {
    for (auto [key, cell] : std::exchange(cells_, {})) {
      Key moved = key;
      if (renumber(moved.series)) cells_[moved] += cell;
    }
  }

  // Runs are in order of series, then time.
  std::vector<Run> runs() const;
  size_t cell_count() const { return cells_.size(); }
  i64 bucket_count() const { return bucket_of(latest_) - bucket_of(earliest_) + 1; }
  // This counts the buckets in which a thread has a cell.
  size_t buckets_used_by(u32 thread) const;
  u64 width() const { return width_; }

 private:
  struct Key {
    Series series;
    i64 bucket;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const {
      return scrambled(u64{key.series.stack} << 32 | key.series.thread) + key.bucket;
    }
  };
  // A wait touches only the cells in which it starts and ends, however long it is. So a bucket
  // holds its cell's `weight`, and its whole width for each wait that earlier cells have left open.
  struct Cell {
    double weight = 0;
    i64 opened_waits = 0;

    void operator+=(const Cell& more) {
      weight += more.weight;
      opened_waits += more.opened_waits;
    }
  };

  void make_room_for(u64 time);
  void open_waits(Series series, u64 time, i64 count);
  i64 bucket_of(u64 time) const;

  HashMap<Key, Cell, KeyHash> cells_;
  u64 width_ = 15'625;  // which doubles to a millisecond
  u64 origin_;
  u64 earliest_ = ~u64{0};
  u64 latest_ = 0;
};

}  // namespace perfpipe::flame
