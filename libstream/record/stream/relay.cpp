#include "record/stream/relay.h"

#include "record/stream/sample_trimmer.h"

namespace perfpipe::recorder {
namespace {

constexpr size_t kBatchSize = 256 << 10;
// Only map and task records may use this room.
constexpr u64 kTrackingReserve = 32 << 20;
// At a marker, a reader releases only what came before the previous one.
constexpr int kMarkersToRelease = 2;
constexpr size_t kTidOfExit = RawRecord::kHeaderSize + 2 * sizeof(i32);

}  // namespace

Relay::Relay(const std::vector<Event>& events, Keeper* keeper, Spool& spool, const Options& options)
    : events_(events),
      spool_(spool),
      options_(options),
      writer_(batch_, common_sample_type(options.announcing.sampling)),
      announcer_(batch_, keeper, options.announcing),
      unreported_samples_(events.size()) {}

void Relay::take(const RawRecord& record, EventSet::Source source) {
  const size_t size = batch_.size();
  if (record.is_sample()) {
    take_sample(record, source);
  } else if (record.type == PERF_RECORD_LOST || record.type == PERF_RECORD_LOST_SAMPLES) {
    take_loss(record, source);
  } else if (is_switch(record)) {
    take_switch(record, source);
  } else if (source.kind == RingSet::Kind::kDataMaps && !is_data_map(record)) {
    return;  // The tracker of data repeats what the other one says.
  } else if (is_task_or_map(record)) {
    take_task_or_map(record);
  } else if (record.type == PERF_RECORD_CGROUP) {
    cgroup_names_.note(record);
  } else {
    take_other(record, source);
  }
  if (batch_.size() != size) markers_owed_ = kMarkersToRelease;
  if (batch_.size() >= kBatchSize) send();
}

void Relay::take_sample(const RawRecord& sample, EventSet::Source source) {
  if (options_.may_sample_twice && is_duplicate(sample, source)) return;
  if (!has_room_for_samples()) {
    ++unreported_samples_[source.event];
    ++tally_.samples_dropped;
    return;
  }
  const perf_event_attr& attr = events_[source.event].attr;
  const u64 first_id = events_.front().id;
  announcer_.introduce(pid_of(sample), tid_of(sample), time_of(sample));
  kernel_code_.introduce(sample, attr, first_id, writer_);
  if ((attr.sample_type & PERF_SAMPLE_CGROUP) != 0)
    cgroup_names_.introduce(sample, first_id, writer_);

  const size_t start = batch_.size();
  if ((attr.sample_type & PERF_SAMPLE_STACK_USER) != 0) {
    append_trimmed_sample(sample, attr, announcer_.code_of(pid_of(sample)), batch_);
  } else {
    batch_ += sample.bytes;
  }
  set_id(start + id_offset(sample), source);
  ++tally_.samples;
}

// These come by the hundred thousand, so they may not use the room that is kept for maps.
void Relay::take_switch(const RawRecord& record, EventSet::Source source) {
  if (!has_room_for_samples()) {
    ++unreported_records_;
    ++tally_.samples_dropped;
    return;
  }
  Cursor trailer = record.body();
  if (record.type == PERF_RECORD_SWITCH_CPU_WIDE) trailer.read<u64>("other task");
  const i32 pid = trailer.read<i32>("pid");
  const i32 tid = trailer.read<i32>("tid");
  announcer_.introduce(pid, tid, trailer.read<u64>("time"));
  const size_t start = batch_.size();
  batch_ += record.bytes;
  set_id(start + id_offset(record), source);
}

// Counts wait for the end of the round, since they must survive a full buffer.
void Relay::take_loss(const RawRecord& record, EventSet::Source source) {
  const char* body = &record.bytes[RawRecord::kHeaderSize];
  if (record.type == PERF_RECORD_LOST_SAMPLES) {
    tally_.samples_lost += load<u64>(body);
    unreported_samples_[source.event] += load<u64>(body);
    return;
  }
  u64& in_records = ring_losses_[static_cast<size_t>(source.kind)].in_records;
  learn_of_losses(source.kind, in_records += load<u64>(body + sizeof(u64)));
}

void Relay::learn_of_losses(RingSet::Kind kind, u64 total) {
  u64& known = ring_losses_[static_cast<size_t>(kind)].known;
  const u64 count = total - std::min(total, known);
  known += count;
  if (kind == RingSet::Kind::kTracking) {
    tally_.tracking_lost += count;
  } else if (kind == RingSet::Kind::kDataMaps) {
    tally_.data_maps_lost += count;
    unreported_data_maps_ += count;
  } else {
    tally_.samples_lost += count;
    unreported_records_ += count;
  }
}

u64 Relay::note_total_lost(RingSet::Kind kind, u64 total) {
  learn_of_losses(kind, total);
  RingLosses& losses = ring_losses_[static_cast<size_t>(kind)];
  return losses.known - std::exchange(losses.returned, losses.known);
}

// Once one is missing, so are all until the end of a round at which there is room again.
void Relay::take_task_or_map(const RawRecord& record) {
  if (record.type == PERF_RECORD_EXIT) chosen_ids_.erase(load<i32>(&record.bytes[kTidOfExit]));
  const bool has_room = unreported_tracking_ == 0 && has_room_for_tracking();
  announcer_.take(record, has_room);
  if (has_room) return;
  ++(is_data_map(record) ? tally_.data_maps_lost : tally_.tracking_lost);
  ++(is_data_map(record) ? unreported_data_maps_ : unreported_tracking_);
}

void Relay::take_other(const RawRecord& record, EventSet::Source source) {
  if (record.type == PERF_RECORD_THROTTLE) ++tally_.throttles;
  if (!has_room_for_tracking()) {
    ++tally_.tracking_lost;
    ++unreported_tracking_;
    return;
  }
  const size_t start = batch_.size();
  batch_ += record.bytes;
  set_id(start + id_offset(record), source);
  if (record.type == PERF_RECORD_THROTTLE || record.type == PERF_RECORD_UNTHROTTLE) {
    set_id(start + sizeof(perf_event_header) + sizeof(u64), source);
  }
}

bool Relay::is_duplicate(const RawRecord& sample, EventSet::Source source) {
  const u64 id = event_id_of(sample);
  return chosen_ids_[tid_of(sample)].try_emplace({source.event, source.cpu}, id).first->second !=
         id;
}

bool Relay::has_room_for_samples() const {
  return spool_.backlog() < options_.buffer_size && unreported_tracking_ == 0;
}

bool Relay::has_room_for_tracking() const {
  return spool_.backlog() < options_.buffer_size + kTrackingReserve;
}

// The kernel has an id for each thread and CPU, which can be more than an attr record holds.
void Relay::set_id(size_t offset, EventSet::Source source) {
  std::memcpy(&batch_[offset], &events_[source.event].id, sizeof(u64));
}

void Relay::note_times(u32 event, const CounterTimes& times, u64 time) {
  // The two times start and stop a moment apart.
  constexpr double kMostOfTheTime = 0.98;
  if (times.running >= kMostOfTheTime * times.enabled) return;
  tally_.multiplexed.emplace_back(events_[event].name, times);
  writer_.read(times, {.time = time, .event_id = events_[event].id});
  markers_owed_ = kMarkersToRelease;
}

// A loss of no event's records is one of maps and tasks. A count of 0 would end the doubt.
void Relay::begin_doubt(u64 count, u64 time) {
  is_in_doubt_ = true;
  writer_.lost(std::max<u64>(count, 1), {.time = time});
  markers_owed_ = kMarkersToRelease;
}

void Relay::end_doubt(u64 time) {
  is_in_doubt_ = false;
  writer_.lost(0, {.time = time});
  markers_owed_ = kMarkersToRelease;
}

bool Relay::end_round(u64 time) {
  const bool is_behind = unreported_tracking_ != 0;
  const size_t size = batch_.size();
  announcer_.restore_moved_text(time, !is_behind);
  if (is_behind ? spool_.backlog() < options_.buffer_size : has_room_for_tracking())
    report_drops(time);
  if (batch_.size() != size) markers_owed_ = kMarkersToRelease;
  if (markers_owed_ == 0) return false;
  --markers_owed_;
  writer_.finished_round();
  send();
  return true;
}

void Relay::end_piece(u64 time) {
  report_drops(time);
  while (end_round(time)) {
  }
}

void Relay::begin_piece(u64 time) {
  if (is_in_doubt_) begin_doubt(1, time);
  announcer_.start_over(time);
  kernel_code_.start_over();
  cgroup_names_.start_over();
  markers_owed_ = kMarkersToRelease;
  send();
}

void Relay::report_drops(u64 time) {
  const size_t size = batch_.size();
  for (size_t index = 0; index < events_.size(); ++index) {
    const u64 count = std::exchange(unreported_samples_[index], 0);
    if (count != 0) writer_.lost_samples(count, {.time = time, .event_id = events_[index].id});
  }
  if (const u64 count = std::exchange(unreported_records_, 0)) {
    writer_.lost(count, {.time = time, .event_id = events_.front().id});
  }
  if (const u64 count = std::exchange(unreported_data_maps_, 0))
    writer_.lost(count, {.time = time}, true);
  // The announcer has seen what the reader has not.
  if (const u64 count = std::exchange(unreported_tracking_, 0)) {
    writer_.lost(count, {.time = time});
    announcer_.start_over(time);
    kernel_code_.start_over();
    if (!is_in_doubt_) end_doubt(time);
  }
  if (batch_.size() != size) markers_owed_ = kMarkersToRelease;
}

void Relay::send() {
  tally_.bytes += batch_.size();
  spool_.add(batch_);
  batch_.clear();
}

}  // namespace perfpipe::recorder
