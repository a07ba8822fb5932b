#pragma once

#include <atomic>
#include <exception>

#include "base/worker.h"
#include "record/capture/destination.h"

namespace perfpipe::capture {

// Holds records while a thread of its own writes them, so that the caller never waits.
class Spool {
 public:
  explicit Spool(const Destination& destination) : destination_(destination) {}

  void add(Bytes records);
  // How many bytes have yet to be written.
  u64 backlog() const { return backlog_; }
  bool wait_until_empty(std::chrono::milliseconds timeout) {
    return writer_.wait_until_idle(timeout);
  }

  // What a write threw, if one did. All later records are discarded.
  std::exception_ptr failure() const { return failed_ ? failure_ : nullptr; }

 private:
  const Destination& destination_;
  std::atomic<u64> backlog_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;  // publishes failure_
  Worker writer_;
};

}  // namespace perfpipe::capture
