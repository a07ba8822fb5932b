#pragma once

#include <optional>
#include <string>

#include "formats/perfdata/container/source.h"
#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {

// Cuts a source's bytes into records, however they arrive.
class Framer {
 public:
  Framer(Source& source, std::endian order) : source_(source), order_(order) {}

  Source& source() const { return source_; }

  // Returns false if the window holds no whole record. A record lasts until the source is extended,
  // or, if it is the kernel's, as long as the source's lease. Throws Malformed.
  bool next(RawRecord& record) {
    if (long_record_) return continue_long_record(record);
    const Bytes window = source_.window();
    if (window.size() < RawRecord::kHeaderSize) return false;
    record = RawRecord::at(window.data(), order_, source_.offset());
    if (!record.is_from_kernel() || record.bytes.size() < RawRecord::kHeaderSize) {
      return next_unusual(record);
    }
    if (record.bytes.size() > window.size()) return false;
    source_.consume(record.bytes.size());
    return true;
  }

  // Where two recordings were concatenated, the window starts with perf's magic.
  bool at_next_recording() const;
  bool is_between_records() const { return !long_record_ && source_.window().empty(); }
  // Throws Malformed if a record has been begun.
  void expect_end() const;

 private:
  // Such a record's payload lies beyond the size in its header.
  struct LongRecord {
    RawRecord record;
    u64 missing;
    bool keeps_payload;
  };

  bool next_unusual(RawRecord& record);
  bool begin_long_record(RawRecord& record, size_t kept, u64 payload_size, bool keeps_payload);
  bool continue_long_record(RawRecord& record);

  Source& source_;
  std::endian order_;
  std::optional<LongRecord> long_record_;
  std::string gathered_;
};

}  // namespace perfpipe::perfdata
