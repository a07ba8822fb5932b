#include "views/history/clickhouse/sender.h"

#include "profile/wording.h"

namespace perfpipe::history::clickhouse {

using namespace std::chrono_literals;

Sender::Sender(const Endpoint& endpoint, Spool spool, const Log& log)
    : connection_(endpoint), spool_(std::move(spool)), log_(log), thread_([this] { run(); }) {}

Sender::~Sender() {
  if (!thread_.joinable()) return;
  try {
    finish();
  } catch (const Error& error) {
    log_.say("{}", error.what());
  }
}

void Sender::put(const Entry& entry) {
  spool_.add(entry);
  const bool is_full = spool_.is_full();
  std::unique_lock lock(mutex_);
  has_work_ = true;
  changed_.notify_all();
  if (!is_full) return;
  // A file is read faster than a server takes it, and that is no reason to drop anything.
  changed_.wait(lock, [&, round = rounds_] {
    return !failure_.empty() || rounds_ > round + 1 || (rounds_ > round && !has_work_);
  });
  if (failure_.empty()) return;
  const u64 dropped = spool_.make_room();
  if (dropped_ == 0 && dropped != 0)
    log_.say("the spool is full, so the oldest windows are dropped");
  dropped_ += dropped;
}

void Sender::finish() {
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
    changed_.notify_all();
  }
  thread_.join();
  if (dropped_ != 0)
    log_.say("{} dropped; their samples count as lost", profile::counted(dropped_, "window"));
  if (failure_.empty()) return;
  throw Error("{} left in {} for the next put", profile::counted(spool_.count(), "window"),
              spool_.folder().string());
}

void Sender::run() {
  constexpr auto kLongestPause = 60s;
  std::unique_lock lock(mutex_);
  for (auto pause = 1s;;) {
    const bool is_last = is_finishing_;
    has_work_ = false;
    lock.unlock();
    const std::string failure = send_all();
    lock.lock();
    if (failure != failure_)
      log_.say("{}", failure.empty() ? "the server takes windows again" : failure);
    failure_ = failure;
    ++rounds_;
    changed_.notify_all();
    if (is_last) return;
    if (failure.empty()) {
      pause = 1s;
      changed_.wait(lock, [&] { return has_work_ || is_finishing_; });
    } else {
      changed_.wait_for(lock, pause, [&] { return is_finishing_; });
      pause = std::min(2 * pause, kLongestPause);
    }
  }
}

std::string Sender::send_all() try {
  for (Spool::Batch batch; !(batch = spool_.oldest()).files.empty(); spool_.remove(batch)) {
    inserter_.insert(batch.entries);
  }
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace perfpipe::history::clickhouse
