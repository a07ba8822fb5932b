#pragma once

#include <memory>
#include <span>

#include "formats/perfdata/raw_record.h"

struct ZSTD_DCtx_s;

namespace perfpipe::perfdata {

// All the compressed records of a file form one zstd stream. Both functions throw Malformed.
class Decompressor {
 public:
  Decompressor();

  // The record must last until `read` has returned 0.
  void feed(const RawRecord& compressed);
  size_t read(std::span<char> into);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  Bytes unread_;
  u64 offset_ = 0;
  u64 bytes_in_ = 0;
  u64 bytes_out_ = 0;
};

}  // namespace perfpipe::perfdata
