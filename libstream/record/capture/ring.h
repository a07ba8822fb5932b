#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <span>
#include <string>

#include "base/types.h"

namespace perfpipe::recorder {

// This is the reading end of a ring that the kernel writes records to. It borrows its memory.
class Ring {
 public:
  // The size of `data` is a power of two.
  Ring(perf_event_mmap_page& control, std::span<const char> data, size_t largest_record = 0)
      : control_(&control),
        data_(data),
        largest_record_(largest_record),
        tail_(control.data_tail),
        head_(tail_),
        earlier_tail_(tail_) {}

  // This notices what has been written since the last call.
  void refresh();
  // The oldest record, if any has been noticed, comes in one piece and is valid until pop.
  Bytes front();
  // This gives that record's room back to the kernel.
  void pop();
  // This says whether records may be missing after the one that was last popped. The kernel itself
  // says so only once it has room, and something else to write.
  bool may_have_overflowed() const;

 private:
  size_t front_offset() const { return tail_ & (data_.size() - 1); }
  size_t front_size() const;

  perf_event_mmap_page* control_;
  std::span<const char> data_;
  size_t largest_record_;
  u64 tail_;
  u64 head_;
  u64 earlier_tail_;  // at the last refresh
  std::optional<u64> full_at_;
  std::string joined_;  // a record that wraps around the end
};

}  // namespace perfpipe::recorder
