#include "stacks/symbolize/merge.h"

namespace perfpipe::symbolize {

void Merge::on_record(const Record& record) {
  // Samples stay ahead of the damage that ended them.
  if (record.is<Damage>()) spill();
  next_.on_record(record);
}

void Merge::on_sample(Sample& sample) {
  if (phase_ != Phase::kMerging) choose_phase(sample);
  if (phase_ == Phase::kPassing && sample.counters.empty()) {
    SampleSums::make_sum_of_itself(sample);
    return next_.on_sample(sample);
  }
  if (sums_.size_in_bytes() > capacity_) spill();
  while (!sums_.add(sample)) spill();
}

void Merge::choose_phase(const Sample& sample) {
  constexpr size_t kTrialSize = size_t{1} << 20;
  constexpr u64 kLongestTrial = 20'000;
  constexpr size_t kHashCount = size_t{1} << 21;
  if (arrivals_++ == 0) has_seen_hash_.resize(kHashCount);
  const u64 hash = hash_bytes(bytes_of(sample.sites.data(), sample.sites.size()), sample.tid);
  auto has_seen = has_seen_hash_[hash % kHashCount];
  repeats_ += static_cast<bool>(has_seen);
  has_seen = true;

  const bool is_trial_over = sums_.size_in_bytes() > kTrialSize || arrivals_ > kLongestTrial;
  if (phase_ == Phase::kTrial && !is_trial_over) return;
  if (repeats_ > arrivals_ / 4) {
    phase_ = Phase::kMerging;
    has_seen_hash_ = std::vector<bool>();
  } else if (std::exchange(phase_, Phase::kPassing) == Phase::kTrial) {
    spill();
  }
}

void Merge::on_end() {
  spill();
  next_.on_end();
}

void Merge::spill() {
  sums_.for_each([this](Sample& sum) { next_.on_sample(sum); });
  sums_ = {};
}

}  // namespace perfpipe::symbolize
