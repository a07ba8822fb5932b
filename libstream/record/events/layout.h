// All of the recorder's events select the same first fields, so a record can be placed in time and
// traced to its event and task without decoding it.
#pragma once

#include "formats/perfdata/event_table.h"
#include "record/events/sampling.h"

namespace perfpipe::recorder {

using perfdata::RawRecord;

inline u64 common_sample_type(const Sampling& sampling) {
  return PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
         (sampling.cpu ? u64{PERF_SAMPLE_CPU} : 0);
}

// The table has one event, which stands for all.
inline perfdata::EventTable common_layout(const Sampling& sampling) {
  perfdata::EventTable table;
  table.add({.sample_type = common_sample_type(sampling),
             .flags = u64{1} << static_cast<unsigned>(perfdata::Attr::Flag::kSampleIdAll)},
            Cursor(Bytes()));
  return table;
}

inline RawRecord native_record(Bytes bytes) {
  return RawRecord::at(bytes.data(), std::endian::native, 0);
}

// `frames` must be whole records.
template <class Take>
void for_each_record(Bytes frames, const Take& take) {
  while (!frames.empty()) {
    const RawRecord record = native_record(frames);
    frames.remove_prefix(record.bytes.size());
    take(record);
  }
}

inline bool is_task_or_map(const RawRecord& record) {
  return record.type == PERF_RECORD_MMAP2 || record.type == PERF_RECORD_COMM ||
         record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT;
}
inline bool is_data_map(const RawRecord& record) {
  return record.type == PERF_RECORD_MMAP2 && (record.misc & PERF_RECORD_MISC_MMAP_DATA) != 0;
}
inline bool is_switch(const RawRecord& record) {
  return record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE;
}

inline size_t id_offset(const RawRecord& record) {
  return record.is_sample() ? RawRecord::kHeaderSize : record.bytes.size() - sizeof(u64);
}
inline u64 event_id_of(const RawRecord& record) {
  return load<u64>(&record.bytes[id_offset(record)]);
}

// These follow a sample's header and id.
inline Address ip_of(const RawRecord& sample) { return load<u64>(&sample.bytes[16]); }
inline i32 pid_of(const RawRecord& sample) { return load<i32>(&sample.bytes[24]); }
inline i32 tid_of(const RawRecord& sample) { return load<i32>(&sample.bytes[28]); }
inline u64 time_of(const RawRecord& sample) { return load<u64>(&sample.bytes[32]); }

// A sample's call chain follows its header and those of these words that its event selects.
inline size_t chain_offset(u64 sample_type) {
  constexpr u64 kFixedFields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                               PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU |
                               PERF_SAMPLE_PERIOD;
  return RawRecord::kHeaderSize + sizeof(u64) * std::popcount(sample_type & kFixedFields);
}

}  // namespace perfpipe::recorder
