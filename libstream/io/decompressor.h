#pragma once

#include <memory>
#include <span>

#include "base/types.h"

namespace perfpipe::io {

// Decompresses a stream of gzip members or zstd frames, piece by piece.
class Decompressor {
 public:
  enum class Format : u8 { kGzip, kZstd };
  static std::unique_ptr<Decompressor> of(Format format);
  virtual ~Decompressor() = default;

  // Takes bytes from the front of `in`, and fills the front of `out`, leaving the rest of each.
  // Returns whether a member or frame has just ended. Throws Error for corrupt data.
  virtual bool step(Bytes& in, std::span<char>& out) = 0;
};

}  // namespace perfpipe::io
