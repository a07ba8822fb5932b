#pragma once

#include "event/sink.h"
#include "stacks/symbolize/sample_sums.h"

namespace perfpipe::symbolize {

// Joins samples that have the same event, task, state and sites, like `uniq -c` without the sort.
// When its table is full it passes all on and starts afresh, so equal samples may come out more
// than once.
class Merge final : public Stage {
 public:
  static constexpr size_t kDefaultCapacity = size_t{8} << 20;

  explicit Merge(Sink& next, size_t capacity_in_bytes = kDefaultCapacity)
      : Stage(next), capacity_(capacity_in_bytes) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  void spill();

  size_t capacity_;
  SampleSums sums_;
};

}  // namespace perfpipe::symbolize
