#pragma once

#include <functional>

#include "event/sink.h"
#include "stacks/symbolize/sample_sums.h"

namespace perfpipe::symbolize {

// This stage goes first when samples are merged. Until a map or a task changes, equal call chains
// mean equal stacks. So it adds them up as they are, and the later stages see each kind only once.
class CountChains final : public Stage {
 public:
  // Whether the later stages need to know when each sample of a process was taken.
  using NeedsTimes = std::function<bool(i32 pid)>;

  CountChains(NeedsTimes needs_times, Sink& next)
      : Stage(next), needs_times_(std::move(needs_times)) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  // After a change, this many samples go on one by one. That opens files while their processes
  // live, starts symbols loading, and spares a recording that changes all the time a useless table.
  static constexpr u64 kSamplesBeforeCounting = 1000;

  void pass_on_full_table();
  void pass_on_sums();

  NeedsTimes needs_times_;
  u64 samples_to_pass_ = kSamplesBeforeCounting;
  u64 samples_counted_ = 0;  // in sums_
  SampleSums sums_;
};

}  // namespace perfpipe::symbolize
