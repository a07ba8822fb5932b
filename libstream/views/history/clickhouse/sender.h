#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "views/history/clickhouse/spool.h"
#include "views/history/clickhouse/tables.h"

namespace perfpipe::history::clickhouse {

// A sender empties a spool into the server from a thread of its own, so that a server that is slow
// or away never holds up the recorder.
class Sender {
 public:
  Sender(const Endpoint& endpoint, Spool spool, const Log& log);
  ~Sender();

  void put(const Entry& entry);
  // This tries once more to send all, and throws Error if some must stay in the spool.
  void finish();

 private:
  void run();
  // The result is why it failed, or empty.
  std::string send_all();

  Connection connection_;
  Inserter inserter_{connection_};
  Spool spool_;
  const Log& log_;
  u64 dropped_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_work_ = true;
  bool is_finishing_ = false;
  u64 rounds_ = 0;
  std::string failure_;
  std::thread thread_;
};

}  // namespace perfpipe::history::clickhouse
