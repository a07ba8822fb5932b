#include "perfdata/orderer.h"

#include <algorithm>

namespace perfpipe::perfdata {

void Orderer::close_run() {
  open_run_ = nullptr;
  latest_time_ = std::max(latest_time_, last_time_);
}

void Orderer::add_outside_run(const RawRecord& record, std::optional<u64> time, const Lease& lease,
                              bool decompressed) {
  close_run();
  // The recorder's account of what existed before it started has one of the two extreme times.
  if (time ? *time == 0 || *time == kEndOfTime : heap_.empty() && untimed_.empty()) {
    decoder_.take(record);
    return;
  }
  const char* begin = record.bytes.data();
  auto run = std::make_unique<Run>(
      Run{begin, begin + record.bytes.size(), record.offset, decompressed, record.order, lease});
  if (!time) {
    untimed_.push_back(std::move(run));
    return;
  }
  // Old kernels put no time on maps and names. One of the two neighbours is from the same ring.
  place_untimed(std::min(last_time_, *time));
  open_run_ = run.get();
  last_time_ = *time;
  push(*time, std::move(run));
}

void Orderer::push(u64 time, std::unique_ptr<Run> run) {
  heap_.push_back({time, sequence_++, std::move(run)});
  std::push_heap(heap_.begin(), heap_.end(), std::mem_fn(&Head::is_later_than));
}

void Orderer::place_untimed(u64 time) {
  for (std::unique_ptr<Run>& run : untimed_) push(time, std::move(run));
  untimed_.clear();
}

void Orderer::finish_round() {
  release(latest_of_previous_round_);
  latest_of_previous_round_ = latest_time_;
}

void Orderer::release(u64 limit) {
  close_run();
  place_untimed(last_time_);
  while (!heap_.empty() && heap_.front().time <= limit) release_first();
}

bool Orderer::release_one_run() {
  release(0);
  if (heap_.empty()) return false;
  while (!release_first()) continue;
  return true;
}

inline bool Orderer::release_first() {
  Head& head = heap_.front();
  Run& run = *head.run;
  const RawRecord record = RawRecord::at(run.next, run.order, run.offset);
  __builtin_prefetch(run.next + 4 * record.bytes.size());
  decoder_.take(record);

  run.next += record.bytes.size();
  if (run.next == run.end) {
    std::pop_heap(heap_.begin(), heap_.end(), std::mem_fn(&Head::is_later_than));
    heap_.pop_back();
    return true;
  }
  if (!run.decompressed) run.offset += record.bytes.size();
  head.time = events_.time_of(RawRecord::at(run.next, run.order, 0)).value_or(head.time);
  sink_first();
  return false;
}

// The standard library can only pop and push, which is twice the work.
inline void Orderer::sink_first() {
  const size_t size = heap_.size();
  for (size_t parent = 0, child = 1; child < size; parent = child, child = 2 * child + 1) {
    if (child + 1 < size && heap_[child].is_later_than(heap_[child + 1])) ++child;
    if (!heap_[parent].is_later_than(heap_[child])) return;
    std::swap(heap_[parent], heap_[child]);
  }
}

}  // namespace perfpipe::perfdata
