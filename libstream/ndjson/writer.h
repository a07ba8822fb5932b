#pragma once

#include <string>
#include <vector>

#include "event/sink.h"
#include "io/output.h"

namespace perfpipe::ndjson {

// Writes each event as one line.
class Writer final : public Sink {
 public:
  explicit Writer(io::Output& output) : output_(output) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;

 private:
  io::Output& output_;
};

}  // namespace perfpipe::ndjson
