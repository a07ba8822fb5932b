#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace perfpipe {

// A thread that does, in order, what its caller must not wait for.
class Worker {
 public:
  Worker() : thread_([this] { run(); }) {}
  // Completes the job in hand and drops the rest.
  ~Worker();

  // A job must not throw.
  void post(std::function<void()> job);
  // Whether all jobs were done within that time.
  bool wait_until_idle(std::chrono::milliseconds timeout);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_idle_;
  std::deque<std::function<void()>> jobs_;  // the first may be running
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace perfpipe
