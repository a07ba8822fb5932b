#pragma once

#include "event/sink.h"
#include "stacks/symbolize/sample_sums.h"

namespace perfpipe::symbolize {

// Joins samples that have the same event, task, state and sites, like `uniq -c` without the sort.
// When its table is full it passes all on and starts afresh, so equal samples may come out more
// than once.
//
// A compiler hardly ever repeats a stack. Holding such samples back would only keep the next tool
// idle, so the table stays small for as long as three stacks in four are new.
class Merge final : public Stage {
 public:
  static constexpr size_t kDefaultCapacity = size_t{8} << 20;

  explicit Merge(Sink& next, size_t capacity_in_bytes = kDefaultCapacity)
      : Stage(next), capacity_(capacity_in_bytes) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

  // While this is set, samples that are sums of call chains already go straight on.
  void let_sums_pass(bool passes) { lets_sums_pass_ = passes; }

 private:
  size_t current_capacity();
  void spill();

  size_t capacity_;
  SampleSums sums_;
  bool lets_sums_pass_ = false;
  bool has_spilled_ = false;
  bool sees_repeats_ = false;
  u64 samples_ = 0;           // until it sees repeats
  HashSet<u64> stacks_seen_;  // hashes of theirs
};

}  // namespace perfpipe::symbolize
