#pragma once

#include <memory>

#include "io/output.h"

struct z_stream_s;

namespace perfpipe::io {

// Compresses into an output. The same bytes always give the same file.
class GzipWriter {
 public:
  explicit GzipWriter(Output& output);
  ~GzipWriter();

  void write(Bytes bytes);
  void finish();

 private:
  void deflate_all(int flush);

  Output& output_;
  std::unique_ptr<z_stream_s> stream_;
};

}  // namespace perfpipe::io
