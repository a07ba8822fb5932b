#pragma once

#include <vector>

#include "event/sink.h"
#include "stacks/symbolize/sample_sums.h"

namespace perfpipe::symbolize {

// Joins samples that have the same event, task, state and sites, like `uniq -c` without the sort.
// When its table is full it passes all on and starts afresh, so equal samples may come out more
// than once.
//
// A compiler hardly ever repeats a stack, and call chains may have been added up already. Holding
// such samples back would only keep the next tool idle. So after a trial they go straight on, for
// as long as three stacks in four are new.
class Merge final : public Stage {
 public:
  static constexpr size_t kDefaultCapacity = size_t{6} << 20;

  explicit Merge(Sink& next, size_t capacity_in_bytes = kDefaultCapacity)
      : Stage(next), capacity_(capacity_in_bytes) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  enum class Phase : u8 { kTrial, kPassing, kMerging };

  void choose_phase(const Sample& sample);

  size_t capacity_;
  SampleSums sums_;
  Phase phase_ = Phase::kTrial;
  // These estimate how often a thread repeats a stack, until it is merging for good.
  u64 arrivals_ = 0;
  u64 repeats_ = 0;
  std::vector<u16> recent_hashes_;
};

}  // namespace perfpipe::symbolize
