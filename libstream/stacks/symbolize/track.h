#pragma once

#include "event/sink.h"
#include "process/cgroups.h"
#include "stacks/track/machine.h"

namespace perfpipe::symbolize {

// The first stage. It keeps the machine up to date, and gives each sample its `comm` and cgroup.
class Track final : public Stage {
 public:
  Track(track::Machine& machine, Sink& next) : Stage(next), machine_(machine) {}

  void on_record(const Record& record) override {
    machine_.note(record);
    if (const auto* cgroup = record.as<Cgroup>()) cgroups_.note(*cgroup);
    next_.on_record(record);
  }

  void on_sample(Sample& sample) override {
    if (!sample.comm) sample.comm = machine_.comm_of(sample);
    if (sample.cgroup) cgroups_.name(sample);
    next_.on_sample(sample);
  }

 private:
  track::Machine& machine_;
  process::Cgroups cgroups_;
};

}  // namespace perfpipe::symbolize
