#include "io/pager.h"

namespace perfpipe::io {

void Pager::populate(u64 offset, u64 size) {
  try_post([=, this] { file_.populate(offset, size); });
}

void Pager::evict(u64 offset, u64 size) {
  const auto job = [=, this] { file_.evict(offset, size); };
  if (!try_post(job)) job();
}

// Each job that waits may stand for memory that should have gone, so few may wait.
bool Pager::try_post(std::function<void()> job) {
  constexpr u32 kMostJobs = 8;
  if (jobs_ >= kMostJobs) return false;
  ++jobs_;
  worker_.post([this, job = std::move(job)] {
    job();
    --jobs_;
  });
  return true;
}

}  // namespace perfpipe::io
