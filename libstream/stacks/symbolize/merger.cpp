#include "stacks/symbolize/merger.h"

namespace perfpipe::symbolize {

void Merger::on_record(const Record& record) {
  // Samples stay with their own recording, and ahead of the damage that ended it.
  if (record.is<Damage>()) spill();
  next_.on_record(record);
}

void Merger::on_sample(Sample& sample) {
  if (sums_.size_in_bytes() > capacity_) spill();
  while (!sums_.add(sample)) spill();
}

void Merger::on_end() {
  spill();
  next_.on_end();
}

void Merger::pass_by(Sample& sample) {
  sample.time.reset();
  sample.ip = sample.stack.front().ip;
  next_.on_sample(sample);
}

void Merger::spill() {
  sums_.for_each([this](Sample& sum) { pass_by(sum); });
  sums_ = {};
}

}  // namespace perfpipe::symbolize
