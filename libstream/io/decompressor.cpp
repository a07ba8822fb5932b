#include "io/decompressor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <new>

#include "base/error.h"

namespace perfpipe::io {
namespace {

class Gunzip final : public Decompressor {
 public:
  Gunzip() {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kExpectGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  ~Gunzip() override { inflateEnd(&stream_); }

  bool step(Bytes& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int result = inflate(&stream_, Z_NO_FLUSH);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (result == Z_STREAM_END) return inflateReset(&stream_) == Z_OK;
    if (result == Z_OK || result == Z_BUF_ERROR) return false;
    throw Error("{}", stream_.msg != nullptr ? stream_.msg : zError(result));
  }

 private:
  z_stream stream_{};
};

class Unzstd final : public Decompressor {
 public:
  Unzstd() {
    if (!context_) throw std::bad_alloc();
  }

  bool step(Bytes& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(result) != 0) throw Error("{}", ZSTD_getErrorName(result));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return result == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::of(Format format) {
  if (format == Format::kGzip) return std::make_unique<Gunzip>();
  return std::make_unique<Unzstd>();
}

}  // namespace perfpipe::io
