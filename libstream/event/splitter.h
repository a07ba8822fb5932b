#pragma once

#include <memory>

#include "event/recording.h"
#include "event/sink.h"

namespace perfpipe {

// Stands between readers and their sink, and divides the events into recordings. One begins at a
// header, or at the first event if grep has dropped that, and may go on through several inputs.
// Call on_end after the last input.
class Splitter final : public Sink {
 public:
  explicit Splitter(Sink& next) : next_(next) {}

  void on_record(const Record& record) override {
    if (record.is<Header>()) on_end();
    current().note(record);
    next_.on_record(record);
  }

  void on_sample(Sample& sample) override {
    current();
    next_.on_sample(sample);
  }

  void on_pause() override {
    if (recording_) next_.on_pause();
  }

  void on_end() override {
    if (const auto ended = std::move(recording_)) next_.on_end();
  }

 private:
  Recording& current() {
    if (!recording_) {
      recording_ = std::make_unique<Recording>();
      next_.on_begin(*recording_);
    }
    return *recording_;
  }

  Sink& next_;
  std::unique_ptr<Recording> recording_;
};

}  // namespace perfpipe
