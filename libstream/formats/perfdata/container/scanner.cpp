#include "formats/perfdata/container/scanner.h"

#include "base/error.h"
#include "formats/perfdata/container/prefetch.h"
#include "formats/perfdata/limits.h"

namespace perfpipe::perfdata {
namespace {

bool is_compressed(const RawRecord& record) {
  return record.type == record_type::kCompressed || record.type == record_type::kCompressed2;
}

}  // namespace

Scanner::Decompressed::Decompressed(BlockPool& pool, std::endian order)
    : source(pool, [this](std::span<char> into) { return decompressor.read(into); }),
      framer(source, order) {}

inline void Scanner::route(const RawRecord& record, const Source& source, bool decompressed) {
  if (record.is_from_kernel() && decoder_.interest().data) {
    return orderer_.add(record, source, decompressed);
  }
  if (record.type == record_type::kFinishedRound && rounds_ == Rounds::kUse) {
    orderer_.finish_round();
  }
  decoder_.take(record);
}

bool Scanner::advance() try {
  Source& source = framer_.source();
  if (source.was_cut()) source.expect_unchanged();
  for (RawRecord record; framer_.next(record);) {
    if (is_compressed(record)) {
      scan_compressed(record);
      return !decoder_.is_done();
    }
    prefetch_later_headers(record);
    route(record, source, false);
    if (source.was_cut()) source.expect_unchanged();
    if (decoder_.is_done()) return false;
  }
  limit_memory();
  source.expect_unchanged();
  if (!framer_.at_next_recording()) {
    if (source.extend()) return true;
    framer_.expect_end();
  }
  if (decompressed_ && !decompressed_->framer.is_between_records()) {
    throw Malformed(decompressed_->offset, "the compressed data is cut short inside a record");
  }
  return false;
} catch (const Malformed&) {
  // Zeros in place of what was cut break the format in many ways, but the cut is the cause.
  framer_.source().expect_unchanged();
  throw;
}

void Scanner::scan_compressed(const RawRecord& compressed) {
  if (!decompressed_) decompressed_.emplace(pool_, order_);
  Decompressed& inner = *decompressed_;
  inner.offset = compressed.offset;
  orderer_.close_run();
  try {
    inner.decompressor.feed(compressed);
    while (inner.source.extend()) {
      for (RawRecord record; inner.framer.next(record);) {
        if (is_compressed(record)) throw Malformed(0, "a compressed record holds another");
        record.offset = compressed.offset;
        route(record, inner.source, true);
      }
      if (inner.framer.at_next_recording())
        throw Malformed(0, "a compressed record holds a header");
      limit_memory();
    }
  } catch (const Malformed& fault) {
    // A place in the decompressed bytes would tell the user nothing.
    throw Malformed(compressed.offset, "{}", fault.what());
  }
}

void Scanner::limit_memory() {
  while (pool_.bytes_on_lease() + orderer_.memory() > kMaxOrderingMemory) {
    if (!orderer_.release_one_run()) return;
  }
}

}  // namespace perfpipe::perfdata
