#include "formats/perfdata/container/orderer.h"

#include <algorithm>
#include <utility>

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
  heap_.push({*time, sequence_++, run});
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
  for (Run* run : untimed_) heap_.push({time, sequence_++, run});
  untimed_.clear();
}

void Orderer::finish_round() {
  release(latest_of_previous_round_);
  latest_of_previous_round_ = latest_time_;
}

void Orderer::release(u64 limit) {
  close_run();
  place_untimed(last_time_);
  while (!heap_.empty() && heap_.top().time <= limit) release_first();
}

bool Orderer::release_one_run() {
  release(0);
  if (heap_.empty()) return false;
  while (!release_first()) continue;
  return true;
}

// A file can be cut while later stages are reading a record, so they get a copy that was whole.
// Stacks are too large for that: copying them would take as long as unwinding them.
bool Orderer::pass_on(RawRecord record, const Source& source) {
  if (record.bytes.size() <= copy_.size()) {
    record.bytes = {copy_.data(), record.bytes.copy(copy_.data(), copy_.size())};
  }
  if (source.was_cut()) return false;
  decoder_.take(record);
  return true;
}

bool Orderer::release_first() {
  Head head = heap_.top();
  heap_.pop();
  Run& run = *head.run;
  const RawRecord record = RawRecord::at(run.next, run.order, run.offset);
  // A file may have changed while its records waited. Whoever reads the source reports that.
  const bool is_spoilt = record.bytes.size() < RawRecord::kHeaderSize ||
                         std::cmp_greater(record.bytes.size(), run.end - run.next) ||
                         !pass_on(record, *run.source);
  run.next = is_spoilt ? run.end : run.next + record.bytes.size();
  if (run.next == run.end) {
    run.lease.reset();
    idle_runs_.push_back(&run);
    return true;
  }
  if (!run.decompressed) run.offset += record.bytes.size();
  head.time = events_.time_of(RawRecord::at(run.next, run.order, 0)).value_or(head.time);
  heap_.push(head);
  return false;
}

}  // namespace perfpipe::perfdata
