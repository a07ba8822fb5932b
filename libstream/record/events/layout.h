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

inline bool is_switch(const RawRecord& record) {
  return record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE;
}

inline size_t id_offset(const RawRecord& record) {
  return record.is_sample() ? RawRecord::kHeaderSize : record.bytes.size() - sizeof(u64);
}
inline u64 event_id_of(const RawRecord& record) {
  return load<u64>(&record.bytes[id_offset(record)]);
}

// A sample's task follows its header, id and ip.
inline i32 pid_of(const RawRecord& sample) { return load<i32>(&sample.bytes[24]); }
inline i32 tid_of(const RawRecord& sample) { return load<i32>(&sample.bytes[28]); }

}  // namespace perfpipe::recorder
