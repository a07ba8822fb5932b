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
  void pass_on_sums();

  NeedsTimes needs_times_;
  u64 samples_since_change_ = 0;
  bool has_sums_ = false;
  SampleSums sums_;
};

}  // namespace perfpipe::symbolize
