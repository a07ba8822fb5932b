#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "base/fd.h"

namespace perfpipe::capture {

// Calls handlers, on the thread that runs it, when descriptors have news and timers expire.
class EventLoop {
 public:
  using Handler = std::function<void()>;

  EventLoop();
  ~EventLoop();

  // `fd` must outlive the loop. The handler must take all that there is: it is told only once.
  void on_readable(const Fd& fd, Handler handler);
  void after(std::chrono::nanoseconds delay, Handler handler);

  // Returns after `stop`, and lets through what a handler throws.
  void run();
  void stop();

 private:
  struct Asio;
  std::unique_ptr<Asio> asio_;
};

}  // namespace perfpipe::capture
