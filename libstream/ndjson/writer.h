#pragma once

#include <string>
#include <vector>

#include "event/sink.h"
#include "io/output.h"

namespace perfpipe::ndjson {

// Writes each event as one line. A frame is rendered once; after that it costs a copy.
class Writer final : public Sink {
 public:
  explicit Writer(io::Output& output) : output_(output) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;

 private:
  void write_names(const Sample& sample);
  void write_numbers(const Sample& sample);
  void write_rare_fields(const Sample& sample);
  void write_callchain(std::span<const u64> callchain);
  void write_stack(std::span<const StackEntry> stack);

  io::Output& output_;
  std::string scratch_;
  std::vector<std::string> frame_texts_;  // by Frame::id
  bool made_private_ = false;
};

}  // namespace perfpipe::ndjson
