#pragma once

#include "event/sink.h"
#include "stacks/track/machine.h"

namespace perfpipe::symbolize {

// The first stage. It keeps the machine up to date, and gives each sample its `comm`.
class Track final : public Stage {
 public:
  Track(track::Machine& machine, Sink& next) : Stage(next), machine_(machine) {}

  void on_record(const Record& record) override {
    machine_.note(record);
    next_.on_record(record);
  }

  void on_sample(Sample& sample) override {
    if (!sample.comm) sample.comm = machine_.comm_of(sample);
    next_.on_sample(sample);
  }

 private:
  track::Machine& machine_;
};

}  // namespace perfpipe::symbolize
