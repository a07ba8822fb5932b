#pragma once

#include <atomic>

#include "base/worker.h"
#include "io/mapped_file.h"

namespace perfpipe::io {

// Maps a file's pages ahead of their reader, and unmaps them behind it. That is a third of the cost
// of reading stack copies, so another thread does it for as long as it can keep up.
class Pager {
 public:
  explicit Pager(const MappedFile& file) : file_(file) {}

  // The reader goes on to this part, and will next want as much again.
  void enter(u64 offset, u64 size);
  void evict(u64 offset, u64 size);

 private:
  bool try_post(std::function<void()> job);

  const MappedFile& file_;
  std::atomic<u64> entered_until_ = 0;
  std::atomic<u32> jobs_ = 0;
  Worker worker_;
};

}  // namespace perfpipe::io
