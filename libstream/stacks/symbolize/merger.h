#pragma once

#include "event/sink.h"
#include "stacks/symbolize/sample_sums.h"

namespace perfpipe::symbolize {

// Joins samples that have the same event, task and stack, like `uniq -c` without the sort. When its
// table is full it passes all on and starts afresh, so equal samples may come out more than once.
class Merger final : public Sink {
 public:
  static constexpr size_t kDefaultCapacity = size_t{8} << 20;

  explicit Merger(Sink& next, size_t capacity_in_bytes = kDefaultCapacity)
      : next_(next), capacity_(capacity_in_bytes) {}

  void on_begin(const Recording& r) override { next_.on_begin(r); }
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;
  // For a sample that already has its count, and no details.
  void pass_by(Sample& sample);

 private:
  void spill();

  Sink& next_;
  size_t capacity_;
  SampleSums sums_;
};

}  // namespace perfpipe::symbolize
