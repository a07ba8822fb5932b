#include "io/gzip_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

namespace perfpipe::io {
namespace {

constexpr size_t kStepSize = 16 << 10;
constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
constexpr int kDefaultMemoryLevel = 8;

}  // namespace

GzipWriter::GzipWriter(Output& output) : output_(output), stream_(std::make_unique<z_stream>()) {
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, kWindowWithGzipHeader,
                   kDefaultMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

GzipWriter::~GzipWriter() { deflateEnd(stream_.get()); }

void GzipWriter::write(Bytes bytes) {
  while (!bytes.empty()) {
    stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_->avail_in = std::min(bytes.size(), kStepSize);
    bytes.remove_prefix(stream_->avail_in);
    deflate_all(Z_NO_FLUSH);
  }
}

void GzipWriter::finish() { deflate_all(Z_FINISH); }

void GzipWriter::deflate_all(int flush) {
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(output_.reserve(kStepSize));
    stream_->avail_out = kStepSize;
    deflate(stream_.get(), flush);
    output_.commit(reinterpret_cast<char*>(stream_->next_out));
  } while (stream_->avail_out == 0);
}

}  // namespace perfpipe::io
