#pragma once

#include <fmt/format.h>

#include <vector>

#include "base/arena.h"
#include "event/sink.h"
#include "io/output.h"

namespace perfpipe::ndjson {

// Writes each event as one line. A frame is rendered once; after that it costs a copy.
// A recording that has a header gets an end line, by which the next stage knows that it is whole.
class Writer final : public Sink {
 public:
  explicit Writer(io::Output& output) : output_(output) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  // The text is that of a frame at the address where it was first seen, followed by a comma.
  struct FrameText {
    Address ip = 0;
    Bytes json;
  };

  void write_record(std::string_view type, const Fields& fields);
  void write_stack(std::span<const StackEntry> stack);
  FrameText render(Address ip, const Frame& frame);

  io::Output& output_;
  fmt::memory_buffer json_;
  Arena arena_;
  std::vector<FrameText> frame_texts_;  // by Frame::id
  bool made_private_ = false;
  bool owes_end_ = false;
};

}  // namespace perfpipe::ndjson
