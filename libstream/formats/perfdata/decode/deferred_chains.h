// A kernel may leave the user's part of a call chain until the thread returns to user mode. The
// sample then ends in a cookie, and a later record with that cookie has the frames.
//
// To keep time order, records are queued behind such a sample. If the queue grows too long they
// overtake it, and it follows when its frames come: it is late then, but whole.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "event/sample.h"
#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {

class DeferredChains {
 public:
  using Chain = std::vector<u64>;
  // This gets each record in its turn, and a deferred sample with the user's frames, if they ever
  // came.
  using Pass = std::function<void(const RawRecord&, const Chain*)>;

  explicit DeferredChains(Pass pass) : pass_(std::move(pass)) {}

  static std::optional<u64> cookie_of(const Sample& sample) {
    if (!sample.callchain || sample.callchain->size() < 2) return std::nullopt;
    const auto last_two = sample.callchain->last(2);
    return last_two[0] == kUserDeferredMarker ? std::optional(last_two[1]) : std::nullopt;
  }

  // Puts the frames in the place of the cookie. Without any, the sample is marked as truncated.
  void join(Sample& sample, const Chain* user_frames);

  bool is_holding() const { return !queue_.empty(); }
  void add_sample(const RawRecord& record, i32 tid, u64 cookie);
  // Call this only while records are being held.
  void add_other(const RawRecord& record);

  // Returns false if no sample was waiting for these frames.
  bool add_chain(i32 tid, u64 cookie, Chain frames);
  // No more frames will come for this thread.
  void end_thread(i32 tid);
  void finish();

 private:
  // All samples of one stay in the kernel share one of these.
  struct PendingChain;

  struct HeldRecord {
    std::string bytes;
    RawRecord record;
    std::shared_ptr<PendingChain> chain;  // null unless it is a deferred sample
  };

  struct PendingChain {
    u64 cookie = 0;
    bool is_resolved = false;
    std::optional<Chain> frames;
    std::vector<HeldRecord> overtaken;
  };

  void enqueue(const RawRecord& record, std::shared_ptr<PendingChain> chain);
  void resolve(PendingChain& chain);
  void drain_queue();
  void pass(HeldRecord& held, const PendingChain* chain);

  Pass pass_;
  std::deque<HeldRecord> queue_;
  u64 queue_memory_ = 0;
  u64 overtaken_memory_ = 0;
  std::map<i32, std::shared_ptr<PendingChain>> latest_of_thread_;
  Chain joined_;
};

}  // namespace perfpipe::perfdata
