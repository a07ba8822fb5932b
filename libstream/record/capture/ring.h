#pragma once

#include <linux/perf_event.h>

#include <span>
#include <string>

#include "base/types.h"

namespace perfpipe::recorder {

// This is the reading end of a ring that the kernel writes records to. It borrows its memory.
class Ring {
 public:
  // The size of `data` is a power of two.
  Ring(perf_event_mmap_page& control, std::span<const char> data)
      : control_(&control), data_(data), tail_(control.data_tail), head_(tail_) {}

  // This notices what has been written since the last call.
  void refresh();
  // The oldest record, if any has been noticed, comes in one piece and is valid until pop.
  Bytes front();
  // This gives that record's room back to the kernel.
  void pop();

 private:
  size_t front_offset() const { return tail_ & (data_.size() - 1); }
  size_t front_size() const;

  perf_event_mmap_page* control_;
  std::span<const char> data_;
  u64 tail_;
  u64 head_;
  std::string joined_;  // a record that wraps around the end
};

}  // namespace perfpipe::recorder
