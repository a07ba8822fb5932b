#include "stacks/symbolize/backlog.h"

namespace perfpipe::symbolize {
namespace {

constexpr size_t kMostBytes = size_t{8} << 20;

}  // namespace

void Backlog::on_record(const Record& record) {
  // Naming consults the kernel's maps, so they must not run ahead of it.
  if (size_ > kMostBytes || KernelCode::heeds(record)) release();
  if (held_.empty()) return next_.on_record(record);
  held_.emplace_back(record);
  size_ += sizeof(Sample) + record.fields().all().size() * sizeof(Field);
}

void Backlog::on_sample(Sample& sample) {
  if (size_ > kMostBytes || !sample.counters.empty() || !kernel_.is_loading()) {
    release();
    return next_.on_sample(sample);
  }
  Sample& copy = std::get<Sample>(held_.emplace_back(sample));
  copy.event = arena_.copy(sample.event);
  if (sample.comm) copy.comm = arena_.copy(*sample.comm);
  copy.stack = arena_.copy(sample.stack);
  size_ += sizeof(Sample) + sample.stack.size_bytes() + sample.details.all().size() * sizeof(Field);
}

void Backlog::on_pause() {
  release();
  next_.on_pause();
}

void Backlog::on_end() {
  release();
  next_.on_end();
}

void Backlog::release() {
  if (held_.empty()) return;
  for (; !held_.empty(); held_.pop_front()) {
    Sample* sample = std::get_if<Sample>(&held_.front());
    sample != nullptr ? next_.on_sample(*sample) : next_.on_record(std::get<Record>(held_.front()));
  }
  arena_ = {};
  size_ = 0;
}

}  // namespace perfpipe::symbolize
