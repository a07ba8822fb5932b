#pragma once

#include "base/log.h"
#include "base/text.h"
#include "event/sink.h"

namespace perfpipe::perfdata {

// Passes events on, and says at the end how much hardware trace the reader has skipped.
class AuxTally final : public Stage {
 public:
  AuxTally(Sink& next, const Log& log) : Stage(next), log_(log) {}

  void on_record(const Record& record) override {
    if (const auto* trace = record.as<Auxtrace>()) bytes_ += trace->size;
    next_.on_record(record);
  }

  void on_sample(Sample& sample) override {
    if (!sample.details.empty()) bytes_ += sample.details["aux_size"].to_u64().value_or(0);
    next_.on_sample(sample);
  }

  void on_end() override {
    if (bytes_ != 0) log_.say("skipped {} of hardware trace (AUX data)", human_size(bytes_));
    bytes_ = 0;
    next_.on_end();
  }

 private:
  const Log& log_;
  u64 bytes_ = 0;
};

}  // namespace perfpipe::perfdata
