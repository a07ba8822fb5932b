#include "formats/perfdata/container/decompressor.h"

#include <zstd.h>

#include "base/error.h"
#include "formats/perfdata/limits.h"

namespace perfpipe::perfdata {

Decompressor::Decompressor() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kMaxZstdWindowLog);
}

void Decompressor::feed(const RawRecord& compressed) {
  Cursor body = compressed.body();
  unread_ = compressed.type == record_type::kCompressed2
                ? body.take(body.read<u64>("compressed size"), "compressed data")
                : body.rest();
  offset_ = compressed.offset;
}

size_t Decompressor::read(std::span<char> into) {
  ZSTD_inBuffer in{unread_.data(), unread_.size(), 0};
  ZSTD_outBuffer out{into.data(), into.size(), 0};
  do {
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result) != 0) {
      throw Malformed(offset_, "cannot decompress a record: {}", ZSTD_getErrorName(result));
    }
  } while (out.pos == 0 && in.pos < in.size);
  unread_.remove_prefix(in.pos);
  bytes_in_ += in.pos;
  bytes_out_ += out.pos;
  if (bytes_out_ > kFreeExpansion + kMaxExpansionRatio * bytes_in_) {
    throw Malformed(offset_,
                    "compressed data expands beyond the limit of {} MiB plus {} times its size",
                    kFreeExpansion >> 20, kMaxExpansionRatio);
  }
  return out.pos;
}

}  // namespace perfpipe::perfdata
