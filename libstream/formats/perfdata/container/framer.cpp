#include "formats/perfdata/container/framer.h"

#include "base/error.h"
#include "formats/perfdata/limits.h"
#include "formats/perfdata/reader.h"

namespace perfpipe::perfdata {

bool Framer::at_next_recording() const { return !long_record_ && has_magic(source_.window()); }

bool Framer::next_unusual(RawRecord& record) {
  using namespace record_type;
  if (at_next_recording()) return false;
  const char* header = record.bytes.data();
  const auto is_text = [](char byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); };
  if (std::all_of(header, header + RawRecord::kHeaderSize, is_text)) {
    throw Malformed(record.offset,
                    "text in place of a record; did another program write to this stream too?");
  }
  u64 size = record.bytes.size();
  const bool is_simpleperfs = record.type >= kFirstOfSimpleperf && record.type <= kLastOfSimpleperf;
  if (is_simpleperfs) size |= u64{record.misc} << 16;
  if (size < RawRecord::kHeaderSize) {
    throw Malformed(record.offset, "a record of type {} claims a size of {} bytes", record.type,
                    size);
  }
  if (is_simpleperfs) {
    record.bytes = {header, RawRecord::kHeaderSize};
    source_.consume(RawRecord::kHeaderSize);
    return begin_long_record(record, RawRecord::kHeaderSize, size - RawRecord::kHeaderSize, true);
  }

  if (size > source_.window().size()) return false;
  source_.consume(size);
  if (record.type == kAuxtrace) {
    return begin_long_record(record, size, record.body().read<u64>("AUX size"), false);
  }
  // perf puts the payload after the record and its padding, simpleperf right after the count.
  if (record.type == kTracingData && size <= 16) {
    return begin_long_record(record, RawRecord::kHeaderSize + sizeof(u32),
                             record.body().read<u32>("tracing data size"), true);
  }
  return true;
}

bool Framer::begin_long_record(RawRecord& record, size_t kept, u64 payload_size,
                               bool keeps_payload) {
  if (keeps_payload && payload_size > kMaxLongRecordSize) {
    throw Malformed(record.offset, "a record of type {} claims {} bytes, over the limit of {} MiB",
                    record.type, payload_size, kMaxLongRecordSize >> 20);
  }
  gathered_ = record.bytes.substr(0, kept);
  long_record_ = LongRecord{record, payload_size, keeps_payload};
  return continue_long_record(record);
}

bool Framer::continue_long_record(RawRecord& record) {
  const Bytes part = source_.window().substr(0, long_record_->missing);
  if (long_record_->keeps_payload) gathered_ += part;
  source_.consume(part.size());
  long_record_->missing -= part.size();
  if (long_record_->missing != 0) return false;
  record = long_record_->record;
  record.bytes = gathered_;
  long_record_.reset();
  return true;
}

void Framer::expect_end() const {
  if (long_record_) {
    throw Malformed(long_record_->record.offset,
                    "the data is cut short inside a record of type {}: {} bytes are missing",
                    long_record_->record.type, long_record_->missing);
  }
  const Bytes rest = source_.window();
  if (rest.empty()) return;
  if (rest.size() < RawRecord::kHeaderSize) {
    throw Malformed(source_.offset(), "the data is cut short inside a record's header");
  }
  const RawRecord record = RawRecord::at(rest.data(), order_, 0);
  throw Malformed(source_.offset(),
                  "the data is cut short inside a record of type {}: {} of {} bytes are there",
                  record.type, rest.size(), record.bytes.size());
}

}  // namespace perfpipe::perfdata
