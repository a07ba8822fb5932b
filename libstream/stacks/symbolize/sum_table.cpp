#include "stacks/symbolize/sum_table.h"

#include <algorithm>

namespace perfpipe::symbolize {

[[gnu::noinline]] void SumTable::take(Batch& batch) {
  prints_.resize(batch.entries.size());
  const u64* words = batch.words.data();
  for (auto print = prints_.begin(); const Entry& entry : batch.entries) {
    *print = Fingerprint::of(bytes_of(words, entry.key_size));
    __builtin_prefetch(&slots_[print++->low & (slots_.size() - 1)]);
    words += entry.key_size + entry.delta_count;
  }
  words = batch.words.data();
  for (auto print = prints_.begin(); const Entry& entry : batch.entries) {
    add(entry, *print++, words);
    words += entry.key_size + entry.delta_count;
  }
  batch.entries.clear();
  batch.words.clear();
}

SumTable::Slot& SumTable::slot_for(u64 print, u32 more_print) {
  for (size_t at = print;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.number == 0 || (slot.print == print && slot.more_print == more_print)) return slot;
  }
}

inline void SumTable::add(const Entry& entry, Fingerprint print, const u64* words) {
  Slot& slot = slot_for(print.low, static_cast<u32>(print.high));
  const bool is_new = slot.number == 0;
  if (is_new) slot = {print.low, static_cast<u32>(print.high), add_sum(entry, words)};
  slot.count += entry.count;
  slot.period += entry.period;
  for (u32 counter = 0; counter < entry.delta_count; ++counter) {
    deltas_[sums_[slot.number - 1].first_delta + counter] += words[entry.key_size + counter];
  }
  if (is_new && 4 * sums_.size() > 3 * slots_.size()) grow();
}

u32 SumTable::add_sum(const Entry& entry, const u64* key) {
  Sum& sum = sums_.emplace_back();
  std::copy_n(key, kHeadSize, sum.head.begin());
  sum.time = entry.time;
  sum.tail = tails_.add({key + kHeadSize, key + entry.key_size});
  sum.first_delta = deltas_.size();
  sum.delta_count = entry.delta_count;
  deltas_.resize(deltas_.size() + entry.delta_count);
  size_ += 2 * sizeof(Slot) + sizeof(Sum) + entry.delta_count * sizeof(u64);
  return sums_.size();
}

void SumTable::grow() {
  for (const Slot& moved : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (moved.number != 0) slot_for(moved.print, moved.more_print) = moved;
  }
}

void SumTable::for_each(const Visit& visit) const {
  constexpr size_t kLookAhead = 4;
  const std::vector<u32> places = tails_.places_of_stacks();
  std::vector<Slot> sorted(places.size());
  for (const Slot& slot : slots_) {
    if (slot.number != 0) sorted[places[slot.number - 1]] = slot;
  }
  std::vector<u64> key;
  for (size_t place = 0; const Slot& slot : sorted) {
    const Sum& later = sums_[sorted[std::min(place++ + kLookAhead, sorted.size() - 1)].number - 1];
    __builtin_prefetch(&later);
    __builtin_prefetch(&later.delta_count);
    const Sum& sum = sums_[slot.number - 1];
    const Words tail = tails_[sum.tail];
    key.assign(sum.head.begin(), sum.head.end());
    key.insert(key.end(), tail.begin(), tail.end());
    visit({sum.time, slot.count, slot.period, static_cast<u32>(key.size()), sum.delta_count}, key,
          Words(deltas_).subspan(sum.first_delta, sum.delta_count));
  }
}

}  // namespace perfpipe::symbolize
