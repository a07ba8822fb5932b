#pragma once

#include <atomic>
#include <map>

#include "base/worker.h"
#include "code/jit/live_process.h"
#include "code/jit/lives.h"
#include "record/keep/jit_request.h"
#include "record/keep/list_copy.h"
#include "record/keep/node_litter.h"

namespace perfpipe::recorder {

// This keeps the lists in which processes name the code that they generate. No call waits.
class JitKeeper {
 public:
  // `on_failure` is told, on another thread, why a list could not be kept.
  JitKeeper(objects::Store store, const Origin& origin,
            std::function<void(const std::exception&)> on_failure);

  // The files that the request makes this process and its descendants write are to be removed.
  void tidy_up_after(const JitRequest& request, i32 command);

  // `processes` must have seen the record already.
  void note(const Record& record, process::Table& processes);
  // Call it every round.
  void catch_up();
  // This takes the lists of processes that still run.
  void on_recording_end();
  bool wait_until_idle(std::chrono::milliseconds timeout) {
    return worker_.wait_until_idle(timeout);
  }

 private:
  struct Watched {
    std::optional<jit::LiveProcess> process;
    std::optional<ListCopy> map;
    std::optional<ListCopy> dump;
    std::optional<NodeLitter> litter;
    jit::Tail earlier_map;
    u64 started_at = 0;        // in wall-clock time
    bool has_own_log = false;  // the user asked Node for one
    bool is_jvm = false;
  };

  // What the worker is told of a life, which itself goes on changing.
  struct News {
    i32 pid;
    u64 started_at;
    const runtimes::Runtime* runtime;
    std::optional<Mapping> jitdump;
    bool was_asked;
  };

  void post(std::function<void()> job);

  // These run on the worker's thread.
  void watch(const News& news);
  void watch_jitdump(Watched& watched, const News& news);
  void update(i32 pid, Watched& watched, bool is_last);
  void end(i32 pid, jit::Life::End how, u64 time);
  void attempt(std::optional<ListCopy>& copy, const std::function<void()>& work);

  objects::Store store_;
  const Origin& origin_;
  std::function<void(const std::exception&)> on_failure_;
  const JitRequest* request_ = nullptr;

  // Only the caller's thread uses these.
  jit::Lives lives_;
  HashSet<i32> asked_pids_;
  bool has_watched_ = false;
  std::atomic<bool> is_catching_up_ = false;  // The worker clears it.

  // Only the worker's thread uses these.
  std::map<i32, Watched> watched_;
  HashMap<i32, jit::Tail> earlier_maps_;  // by pid; the next life may add to the same file

  Worker worker_;
};

}  // namespace perfpipe::recorder
