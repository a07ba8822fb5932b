#include "stacks/symbolize/merge.h"

namespace perfpipe::symbolize {

void Merge::on_record(const Record& record) {
  // Samples stay ahead of the damage that ended them.
  if (record.is<Damage>()) spill();
  next_.on_record(record);
}

void Merge::on_sample(Sample& sample) {
  if (lets_sums_pass_ && sample.count) {
    sample.time.reset();
    sample.exact_ip = false;
    sample.ip = sample.sites.front().ip;
    return next_.on_sample(sample);
  }
  if (sums_.size_in_bytes() > current_capacity()) spill();
  while (!sums_.add(sample)) spill();
  if (sees_repeats_) return;
  stacks_seen_.insert(sums_.latest_hash());
  samples_ += sample.count.value_or(1);
}

size_t Merge::current_capacity() {
  constexpr size_t kTrialSize = size_t{1} << 20;
  constexpr size_t kSmallSize = size_t{32} << 10;  // As text, this fits into a pipe.
  constexpr size_t kMostStacksSeen = size_t{1} << 18;
  if (sees_repeats_) return capacity_;
  const size_t capacity = std::min(capacity_, has_spilled_ ? kSmallSize : kTrialSize);
  if (sums_.size_in_bytes() <= capacity && stacks_seen_.size() < kMostStacksSeen) return capacity;
  sees_repeats_ = stacks_seen_.size() < samples_ / 4 * 3 || stacks_seen_.size() >= kMostStacksSeen;
  if (sees_repeats_) stacks_seen_ = {};
  return sees_repeats_ ? capacity_ : capacity;
}

void Merge::on_end() {
  spill();
  next_.on_end();
}

void Merge::spill() {
  sums_.for_each([this](Sample& sum) { next_.on_sample(sum); });
  sums_ = {};
  has_spilled_ = true;
}

}  // namespace perfpipe::symbolize
