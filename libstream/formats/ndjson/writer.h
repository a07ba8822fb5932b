#pragma once

#include <string>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "event/sink.h"
#include "io/output.h"

namespace perfpipe::ndjson {

// Writes each event as one line. A frame is rendered once; after that it costs a copy.
class Writer final : public Sink {
 public:
  explicit Writer(io::Output& output) : output_(output) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  // The start of the latest sample's line, which the next is likely to share.
  struct Names {
    std::string event;
    std::optional<std::string> comm;
    std::string json;
  };

  // A frame at the address where it was first seen, and a comma.
  struct FrameText {
    Address ip = 0;
    Bytes json;
  };

  void write_names(const Sample& sample);
  void write_numbers(const Sample& sample);
  void write_rare_fields(const Sample& sample);
  void write_registers(const Registers& registers);
  void write_callchain(std::span<const u64> callchain);
  void write_stack(std::span<const StackEntry> stack);
  FrameText render(Address ip, const Frame& frame);

  io::Output& output_;
  std::string scratch_;
  Names names_;
  Arena arena_;
  std::vector<FrameText> frame_texts_;  // by Frame::id
  HashMap<const ObjectId*, std::string> object_texts_;
  bool made_private_ = false;
};

}  // namespace perfpipe::ndjson
