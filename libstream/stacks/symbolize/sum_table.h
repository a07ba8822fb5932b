#pragma once

#include <array>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "base/hash.h"
#include "stacks/symbolize/shared_tails.h"

namespace perfpipe::symbolize {

// This adds up entries that have the same key. They come many at a time, so that their slots can be
// fetched from memory side by side.
class SumTable {
 public:
  // A key has a head of this many words, where keys differ most, and then a tail that many share.
  static constexpr size_t kHeadSize = 4;

  struct Entry {
    u64 time;  // A sum has that of its first entry.
    u64 count;
    u64 period;
    u32 key_size;
    u32 delta_count;  // The key must decide it.
  };

  struct Batch {
    std::vector<Entry> entries;
    std::vector<u64> words;  // each entry's key, and then its counters' deltas

    size_t size_in_bytes() const {
      return entries.size() * sizeof(Entry) + words.size() * sizeof(u64);
    }
  };

  using Words = std::span<const u64>;
  using Visit = std::function<void(const Entry& sum, Words key, Words deltas)>;

  // This leaves the batch empty.
  void take(Batch& batch);
  size_t size() const { return sums_.size(); }
  size_t size_in_bytes() const { return size_ + tails_.size_in_bytes(); }
  void for_each(const Visit& visit) const;

 private:
  struct Sum {
    std::array<u64, kHeadSize> head;
    u64 time;
    u32 tail;         // in tails_
    u32 first_delta;  // in deltas_
    u32 delta_count;
  };

  // A slot holds all that a repeated key touches, so that costs one fetch from memory.
  struct Slot {
    u64 print = 0;
    u32 more_print = 0;
    u32 number = 0;  // of its sum, from 1; 0 if it is vacant
    u64 count = 0;
    u64 period = 0;
  };

  Slot& slot_for(u64 print, u32 more_print);
  void add(const Entry& entry, Fingerprint print, const u64* words);
  // The result is the number of the new sum.
  u32 add_sum(const Entry& entry, const u64* key);
  void grow();

  size_t size_ = 0;                                 // in bytes, without tails_
  std::vector<Slot> slots_ = std::vector<Slot>(4);  // probed linearly; a quarter stay vacant
  // A vector would fault in twice the pages as it grew. A StableVector starts too large, since one
  // long wait can open thousands of windows, each with a table.
  std::deque<Sum> sums_;
  SharedTails tails_;
  std::vector<u64> deltas_;
  std::vector<Fingerprint> prints_;  // of the batch in hand
};

}  // namespace perfpipe::symbolize
