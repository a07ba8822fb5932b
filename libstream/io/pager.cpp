#include "io/pager.h"

namespace perfpipe::io {

void Pager::enter(u64 offset, u64 size) {
  entered_until_ = offset + size;
  try_post([this, ahead = offset + 2 * size, size] {
    // Pages that the reader has reached may have been evicted already, and would then stay.
    if (ahead >= entered_until_) file_.populate(ahead, size);
  });
}

void Pager::evict(u64 offset, u64 size) {
  const auto job = [=, this] { file_.evict(offset, size); };
  if (!try_post(job)) job();
}

// Each job that waits may stand for memory that should have gone, so few may wait.
bool Pager::try_post(std::function<void()> job) {
  constexpr u32 kMostJobs = 4;
  if (jobs_ >= kMostJobs) return false;
  ++jobs_;
  worker_.post([this, job = std::move(job)] {
    job();
    --jobs_;
  });
  return true;
}

}  // namespace perfpipe::io
