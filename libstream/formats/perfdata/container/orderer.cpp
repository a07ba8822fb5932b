#include "formats/perfdata/container/orderer.h"

#include <algorithm>
#include <utility>

#include "formats/perfdata/container/prefetch.h"

namespace perfpipe::perfdata {

void Orderer::close_run() {
  open_run_ = nullptr;
  latest_time_ = std::max(latest_time_, last_time_);
}

void Orderer::add_outside_run(const RawRecord& record, std::optional<u64> time,
                              const Source& source, bool decompressed) {
  close_run();
  // The recorder's account of what existed before it started has one of the two extreme times.
  if (time ? *time == 0 || *time == kEndOfTime : heap_.empty() && untimed_.empty()) {
    pass_on(record, source);
    return;
  }
  Run* run = begin_run(record, source, decompressed);
  if (!time) return untimed_.push_back(run);
  // Old kernels put no time on maps and names. One of the two neighbours is from the same ring.
  place_untimed(std::min(last_time_, *time));
  open_run_ = run;
  last_time_ = *time;
  add_head({*time, sequence_++, run});
}

Orderer::Run* Orderer::begin_run(const RawRecord& record, const Source& source, bool decompressed) {
  if (idle_runs_.empty()) idle_runs_.push_back(&runs_.emplace_back());
  Run* run = idle_runs_.back();
  idle_runs_.pop_back();
  const char* begin = record.bytes.data();
  *run = {begin,         begin + record.bytes.size(),
          record.offset, decompressed,
          record.order,  &source,
          source.lease()};
  return run;
}

void Orderer::place_untimed(u64 time) {
  for (Run* run : untimed_) add_head({time, sequence_++, run});
  untimed_.clear();
}

void Orderer::add_head(const Head& head) {
  heap_.push_back(head);
  std::push_heap(heap_.begin(), heap_.end(), std::greater<>());
}

// This runs for every record, and takes a third of the steps of a pop and a push.
inline void Orderer::replace_first(const Head& head) {
  size_t at = 0;
  for (size_t child = 1; child < heap_.size(); child = 2 * at + 1) {
    if (child + 1 < heap_.size() && heap_[child] > heap_[child + 1]) ++child;
    if (heap_[child] > head) break;
    heap_[std::exchange(at, child)] = heap_[child];
  }
  heap_[at] = head;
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

// A file can be cut while later stages are reading a record, so they get a copy that was whole.
// Stacks are too large for that: copying them would take as long as unwinding them.
inline void Orderer::pass_on(const RawRecord& record, const Source& source) {
  const size_t size = record.bytes.size();
  const char* bytes = record.bytes.data();
  if (size <= copy_.size()) bytes = static_cast<char*>(std::memcpy(copy_.data(), bytes, size));
  if (source.was_cut()) return;
  decoder_.take({{bytes, size}, record.offset, record.type, record.misc, record.order});
}

[[gnu::always_inline]] inline bool Orderer::release_first() {
  Head head = heap_.front();
  Run& run = *head.run;
  const RawRecord record = RawRecord::at(run.next, run.order, run.offset);
  prefetch_later_bodies(record);
  // A file may have changed while its records waited. Whoever reads the source reports that.
  const auto fits = [&run](const RawRecord& next) {
    return next.bytes.size() >= RawRecord::kHeaderSize &&
           std::cmp_less_equal(next.bytes.size(), run.end - run.next);
  };
  const bool is_whole = fits(record);
  run.next = is_whole ? run.next + record.bytes.size() : run.end;
  if (run.next == run.end) {
    if (is_whole) pass_on(record, *run.source);
    end_first_run();
    return true;
  }
  if (!run.decompressed) run.offset += record.bytes.size();
  const RawRecord next = RawRecord::at(run.next, run.order, 0);
  if (fits(next)) head.time = events_.time_of(next).value_or(head.time);
  // The processor can then choose the next record while it decodes this one.
  replace_first(head);
  pass_on(record, *run.source);
  return false;
}

void Orderer::end_first_run() {
  Run* run = heap_.front().run;
  run->lease.reset();
  idle_runs_.push_back(run);
  std::pop_heap(heap_.begin(), heap_.end(), std::greater<>());
  heap_.pop_back();
}

}  // namespace perfpipe::perfdata
