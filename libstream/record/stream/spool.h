#pragma once

#include <atomic>
#include <exception>

#include "base/worker.h"
#include "record/stream/destination.h"

namespace perfpipe::recorder {

// This holds records while a thread of its own writes them, so that the caller never waits.
class Spool {
 public:
  explicit Spool(Destination& destination) : destination_(destination) {}

  void add(Bytes records);
  // What is added after this goes to a new file, which starts with `header`.
  void begin_piece(Bytes header);
  // The backlog is the number of bytes that have yet to be written.
  u64 backlog() const { return backlog_; }
  bool wait_until_empty(std::chrono::milliseconds timeout) {
    return writer_.wait_until_idle(timeout);
  }

  // Once a write has thrown this, all later records are discarded.
  std::exception_ptr failure() const { return failed_ ? failure_ : nullptr; }

 private:
  void post(Bytes bytes, void (*write)(Destination&, Bytes));

  Destination& destination_;
  std::atomic<u64> backlog_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;  // publishes failure_
  Worker writer_;
};

}  // namespace perfpipe::recorder
