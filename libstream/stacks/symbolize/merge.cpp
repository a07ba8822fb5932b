#include "stacks/symbolize/merge.h"

namespace perfpipe::symbolize {

void Merge::on_record(const Record& record) {
  // Samples stay ahead of the damage that ended them.
  if (record.is<Damage>()) sums_.drain(next_);
  next_.on_record(record);
}

void Merge::on_sample(Sample& sample) {
  if (phase_ != Phase::kMerging) choose_phase(sample);
  if (phase_ == Phase::kPassing && sample.counters.empty()) {
    SampleSums::make_sum_of_itself(sample);
    return next_.on_sample(sample);
  }
  if (sums_.size_in_bytes() > capacity_) sums_.drain(next_);
  while (!sums_.add(sample)) sums_.drain(next_);
}

void Merge::choose_phase(const Sample& sample) {
  constexpr size_t kTrialSize = size_t{1} << 20;
  constexpr u64 kLongestTrial = 20'000;
  constexpr u64 kShortestTrial = 64;
  constexpr size_t kHashCount = 16'384;
  // One long wait can open thousands of windows, each of which merges by itself.
  if (++arrivals_ < kShortestTrial) return;
  recent_hashes_.resize(kHashCount);
  const u64 hash = hash_bytes(bytes_of(sample.sites.data(), sample.sites.size()), sample.tid);
  const auto tag = static_cast<u16>(hash >> 48);
  repeats_ += std::exchange(recent_hashes_[hash % kHashCount], tag) == tag;

  const bool is_trial_over = sums_.size_in_bytes() > kTrialSize || arrivals_ > kLongestTrial;
  if (phase_ == Phase::kTrial && !is_trial_over) return;
  if (repeats_ > arrivals_ / 4) {
    phase_ = Phase::kMerging;
  } else if (std::exchange(phase_, Phase::kPassing) == Phase::kTrial) {
    sums_.drain(next_);
  }
}

void Merge::on_end() {
  sums_.drain(next_);
  next_.on_end();
}

}  // namespace perfpipe::symbolize
