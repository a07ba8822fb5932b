#include "record/capture/ring.h"

#include <atomic>
#include <utility>

#include "base/error.h"

namespace perfpipe::recorder {

void Ring::refresh() {
  // Pairs with the kernel's barrier between writing records and advancing the head.
  head_ = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  const u64 fullest = head_ - std::exchange(earlier_tail_, tail_);
  if (fullest + largest_record_ >= data_.size()) full_at_ = head_;
}

bool Ring::may_have_overflowed() const {
  if (tail_ == head_) return full_at_ == tail_;
  return load<perf_event_header>(&data_[front_offset()]).type == PERF_RECORD_LOST;
}

Bytes Ring::front() {
  if (tail_ == head_) return {};
  const size_t size = front_size();
  const Bytes to_the_end(&data_[front_offset()], data_.size() - front_offset());
  if (size <= to_the_end.size()) return to_the_end.substr(0, size);
  return joined_.assign(to_the_end).append(data_.data(), size - to_the_end.size());
}

void Ring::pop() {
  tail_ += front_size();
  // The kernel overwrites the record as soon as it sees this, so all reads must come first.
  std::atomic_ref(control_->data_tail).store(tail_, std::memory_order_release);
}

// Records are aligned to the size of a header, so a header never wraps.
size_t Ring::front_size() const {
  const size_t size = load<perf_event_header>(&data_[front_offset()]).size;
  if (size == 0 || size % sizeof(perf_event_header) != 0 || size > head_ - tail_) {
    throw Error("a ring holds a record of the impossible size {}", size);
  }
  return size;
}

}  // namespace perfpipe::recorder
