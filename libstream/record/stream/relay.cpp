#include "record/stream/relay.h"

#include "formats/perfdata/records.h"
#include "record/stream/sample_trimmer.h"

namespace perfpipe::recorder {
namespace {

constexpr size_t kBatchSize = 256 << 10;
// Only map and task records may use this room: without them, later samples would be misnamed.
constexpr u64 kTrackingReserve = 32 << 20;
// At a marker, a reader releases only what came before the previous one.
constexpr int kMarkersToRelease = 2;

// These are offsets in an MMAP2 record.
constexpr size_t kMapStart = 16;
constexpr size_t kMapIdentity = 40;
constexpr size_t kMapPath = 72;

// Programs map data by the thousand, so such records are sorted out without decoding them.
bool is_data_map(const RawRecord& record) {
  return record.type == PERF_RECORD_MMAP2 && (record.misc & PERF_RECORD_MISC_MMAP_DATA) != 0;
}
ObjectId object_of(const RawRecord& map) { return {&map.bytes[kMapPath], {}, {}}; }

}  // namespace

Relay::Relay(const std::vector<Event>& events, Keeper* keeper, Spool& spool, Options options)
    : events_(events),
      keeper_(keeper),
      spool_(spool),
      options_(std::move(options)),
      writer_(batch_, common_sample_type(options_.sampling)),
      unreported_samples_(events.size()) {}

void Relay::take(const RawRecord& record, EventSet::Source source) {
  if (record.is_sample()) {
    take_sample(record, source);
  } else if (record.type == PERF_RECORD_LOST || record.type == PERF_RECORD_LOST_SAMPLES) {
    take_loss(record, source);
  } else if (is_switch(record)) {
    take_switch(record, source);
  } else if (is_data_map(record) ? options_.sampling.wants_data_map(object_of(record))
                                 : source.kind != RingSet::Kind::kDataMaps) {
    take_other(record, source);  // the tracker of data repeats what the other one says
  }
  if (batch_.size() >= kBatchSize) send();
}

void Relay::take_sample(const RawRecord& sample, EventSet::Source source) {
  if (options_.may_sample_twice && is_duplicate(sample, source)) return;
  if (spool_.backlog() >= options_.buffer_size) {
    ++unreported_samples_[source.event];
    ++tally_.samples_dropped;
    return;
  }
  const size_t start = batch_.size();
  const perf_event_attr& attr = events_[source.event].attr;
  if ((attr.sample_type & PERF_SAMPLE_STACK_USER) != 0) {
    append_trimmed_sample(sample, attr, *processes_.process(pid_of(sample)).space, batch_);
  } else {
    batch_ += sample.bytes;
  }
  set_id(start + id_offset(sample), source);
  ++tally_.samples;
  markers_owed_ = kMarkersToRelease;
}

// These come by the hundred thousand, so they may not use the room that is kept for maps.
void Relay::take_switch(const RawRecord& record, EventSet::Source source) {
  if (spool_.backlog() >= options_.buffer_size) {
    ++unreported_records_;
    ++tally_.samples_dropped;
    return;
  }
  const size_t start = batch_.size();
  batch_ += record.bytes;
  set_id(start + id_offset(record), source);
  markers_owed_ = kMarkersToRelease;
}

// Counts wait for the end of the round, since they must survive a full buffer.
void Relay::take_loss(const RawRecord& record, EventSet::Source source) {
  const char* body = &record.bytes[RawRecord::kHeaderSize];
  if (record.type == PERF_RECORD_LOST_SAMPLES) {
    tally_.samples_lost += load<u64>(body);
    unreported_samples_[source.event] += load<u64>(body);
    return;
  }
  const u64 count = load<u64>(body + sizeof(u64));
  const bool of_samples = source.kind == RingSet::Kind::kSamples;
  (of_samples ? announced_.samples : announced_.tracking) += count;
  (of_samples ? tally_.samples_lost : tally_.tracking_lost) += count;
  unreported_records_ += count;
}

void Relay::take_other(const RawRecord& record, EventSet::Source source) {
  const u32 type = record.type;
  if (!is_data_map(record)) track(record);
  if (!has_room_for_tracking()) {
    ++tally_.tracking_lost;
    ++unreported_records_;
    return;
  }
  const size_t start = batch_.size();
  batch_ += record.bytes;
  set_id(start + id_offset(record), source);
  if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE) {
    set_id(start + sizeof(perf_event_header) + sizeof(u64), source);
  }
  // A 32-bit process has another image.
  if (type == PERF_RECORD_MMAP2 && object_of(record).is_vdso() &&
      load<u64>(&record.bytes[kMapStart]) > UINT32_MAX) {
    identify_vdso(start);
  }
  markers_owed_ = kMarkersToRelease;
}

void Relay::track(const RawRecord& raw) {
  const Record record = perfdata::decode_kernel_record(raw, layout_.event_of(raw));
  moved_text_.note(record, processes_);
  processes_.note(record);
  if (record.is<Exit>()) chosen_ids_.erase(record.stamp().tid);
  if (keeper_ != nullptr) keeper_->note(record, processes_);
}

// The kernel gives build ids for files only. A record of the id by name would do for us, but perf
// would then look for a file called [vdso] and stop unwinding there.
void Relay::identify_vdso(size_t offset) {
  const Bytes id = options_.vdso.bytes().substr(0, BuildId::kRecordedSize);
  if (id.empty()) return;
  auto header = load<perf_event_header>(&batch_[offset]);
  header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
  std::memcpy(&batch_[offset], &header, sizeof header);
  char* identity = &batch_[offset + kMapIdentity];
  identity[0] = static_cast<char>(id.size());
  std::memcpy(identity + 4, id.data(), id.size());
}

bool Relay::is_duplicate(const RawRecord& sample, EventSet::Source source) {
  const u64 id = event_id_of(sample);
  return chosen_ids_[tid_of(sample)].try_emplace({source.event, source.cpu}, id).first->second !=
         id;
}

bool Relay::has_room_for_tracking() const {
  return spool_.backlog() < options_.buffer_size + kTrackingReserve;
}

// The kernel has an id for each thread and CPU, which can be more than an attr record holds.
void Relay::set_id(size_t offset, EventSet::Source source) {
  std::memcpy(&batch_[offset], &events_[source.event].id, sizeof(u64));
}

void Relay::restore_moved_text(u64 time) {
  moved_text_.check(time, [this](const ProcMap& map, u64 since) {
    std::string frame;
    perfdata::Writer(frame, common_sample_type(options_.sampling))
        .mmap2(map.mapping, map.protection, map.flags, {map.mapping.pid, map.mapping.pid, since});
    take(native_record(frame), {});
  });
}

bool Relay::end_round(u64 time) {
  restore_moved_text(time);
  if (has_room_for_tracking()) report_drops(time);
  if (markers_owed_ == 0) return false;
  --markers_owed_;
  writer_.finished_round();
  send();
  return true;
}

void Relay::finish(u64 time, EventSet::Losses losses) {
  const u64 samples = std::max(losses.samples, announced_.samples) - announced_.samples;
  const u64 tracking = std::max(losses.tracking, announced_.tracking) - announced_.tracking;
  tally_.samples_lost += samples;
  tally_.tracking_lost += tracking;
  unreported_records_ += samples + tracking;
  report_drops(time);
  while (end_round(time)) {
  }
}

void Relay::report_drops(u64 time) {
  const size_t size = batch_.size();
  for (size_t index = 0; index < events_.size(); ++index) {
    const u64 count = std::exchange(unreported_samples_[index], 0);
    if (count != 0) writer_.lost_samples(count, {.time = time, .event_id = events_[index].id});
  }
  const u64 count = std::exchange(unreported_records_, 0);
  if (count != 0) writer_.lost(count, {.time = time, .event_id = events_.front().id});
  if (batch_.size() != size) markers_owed_ = kMarkersToRelease;
}

void Relay::send() {
  tally_.bytes += batch_.size();
  spool_.add(batch_);
  batch_.clear();
}

}  // namespace perfpipe::recorder
