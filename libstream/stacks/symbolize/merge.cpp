#include "stacks/symbolize/merge.h"

namespace perfpipe::symbolize {

void Merge::on_record(const Record& record) {
  // Samples stay ahead of the damage that ended them.
  if (record.is<Damage>()) spill();
  next_.on_record(record);
}

void Merge::on_sample(Sample& sample) {
  if (sums_.size_in_bytes() > capacity_) spill();
  while (!sums_.add(sample)) spill();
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
