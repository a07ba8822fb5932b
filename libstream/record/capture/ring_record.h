#pragma once

#include <linux/perf_event.h>

#include "formats/perfdata/writer.h"

namespace perfpipe::capture {

// A record that the kernel wrote for one of our events. All of those select the fields of
// common_sample_type, so what the recorder needs is at fixed places.
class RingRecord {
 public:
  RingRecord(Bytes bytes, u64 sample_type)
      : bytes_(bytes), trailer_size_((sample_type & PERF_SAMPLE_CPU) != 0 ? 32 : 24) {}

  Bytes bytes() const { return bytes_; }
  u32 type() const { return load<perf_event_header>(bytes_.data()).type; }
  u16 misc() const { return load<perf_event_header>(bytes_.data()).misc; }
  bool is_sample() const { return type() == PERF_RECORD_SAMPLE; }
  // All after the header.
  Bytes body() const { return bytes_.substr(sizeof(perf_event_header)); }

  // For a map.
  static constexpr size_t kIdentityOffset = 40;
  bool is_data_map() const {
    return type() == PERF_RECORD_MMAP2 && (misc() & PERF_RECORD_MISC_MMAP_DATA) != 0;
  }
  Address map_start() const { return load<u64>(&bytes_[16]); }
  std::string_view map_path() const { return &bytes_[72]; }

  size_t id_offset() const { return is_sample() ? sizeof(perf_event_header) : bytes_.size() - 8; }

  // Which task was running, when, and the kernel's id of the event.
  perfdata::Trailer source() const {
    constexpr size_t kTaskInSample = 24;  // after the header, the id and the ip
    const char* task = &bytes_[is_sample() ? kTaskInSample : bytes_.size() - trailer_size_];
    return {load<i32>(task), load<i32>(task + 4), load<u64>(task + 8),
            load<u64>(&bytes_[id_offset()])};
  }

 private:
  Bytes bytes_;
  size_t trailer_size_;
};

}  // namespace perfpipe::capture
