#include "io/pager.h"

#include <algorithm>

namespace perfpipe::io {

void Pager::enter(u64 offset, u64 size) {
  const u64 end = offset + size;
  entered_until_ = end;
  if (has_time_to_spare()) {
    ++jobs_;
    worker_->post([this, ahead = end + size, size] {
      if (ahead >= entered_until_ && ahead < file_.bytes().size()) file_.touch(ahead, size);
      --jobs_;
    });
  }
  file_.touch(offset, size);
}

void Pager::leave(u64 offset, u64 size) {
  // A page fault maps the neighbours too, so they go as well; else they would pile up.
  constexpr u64 kLargestFolio = u64{2} << 20;
  const auto evict = [this, begin = offset - offset % kLargestFolio, end = offset + size] {
    file_.evict(begin, end + MappedFile::kFaultAround - begin);
  };
  if (!has_time_to_spare()) return evict();
  ++jobs_;
  worker_->post([this, evict] {
    evict();
    --jobs_;
  });
}

// Each job that waits may stand for memory that should have gone.
bool Pager::has_time_to_spare() const { return worker_ && jobs_ < 4; }

}  // namespace perfpipe::io
