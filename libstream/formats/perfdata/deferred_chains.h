// A kernel may leave the user's part of a call chain until the thread returns to user mode. The
// sample then ends in a cookie, and a later record with that cookie has the frames.
//
// To keep time order, records wait in line behind such a sample. If the line grows too long the
// sample steps aside and follows when its frames come: it is late then, but whole.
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
  // Gets each record in its turn; a deferred sample with the user's frames, if they ever came.
  using Pass = std::function<void(const RawRecord&, const Chain*)>;

  explicit DeferredChains(Pass pass) : pass_(std::move(pass)) {}

  static std::optional<u64> cookie_of(const Sample& sample) {
    if (!sample.callchain || sample.callchain->size() < 2) return std::nullopt;
    const auto last_two = sample.callchain->last(2);
    return last_two[0] == kUserDeferredMarker ? std::optional(last_two[1]) : std::nullopt;
  }

  // Puts the frames in the place of the cookie. Without any, the sample is marked as truncated.
  void join(Sample& sample, const Chain* user_frames);

  bool has_line() const { return !line_.empty(); }
  void add_sample(const RawRecord& record, i32 tid, u64 cookie);
  // Only while there is a line.
  void add_other(const RawRecord& record);

  // False if no sample was waiting for these frames.
  bool add_chain(i32 tid, u64 cookie, Chain frames);
  // No more frames will come for this thread.
  void end_thread(i32 tid);
  void finish();

 private:
  // What the samples of one stay in the kernel share.
  struct Promise;

  struct Waiting {
    std::string bytes;
    RawRecord record;
    std::shared_ptr<Promise> promise;  // null unless it is a deferred sample
  };

  struct Promise {
    u64 cookie = 0;
    bool is_settled = false;
    std::optional<Chain> frames;
    std::vector<Waiting> stepped_aside;
  };

  void enqueue(const RawRecord& record, std::shared_ptr<Promise> promise);
  void settle(Promise& promise);
  void advance_line();
  void pass(Waiting& waiting, const Promise* promise);

  Pass pass_;
  std::deque<Waiting> line_;
  u64 line_memory_ = 0;
  u64 aside_memory_ = 0;
  std::map<i32, std::shared_ptr<Promise>> latest_of_thread_;
  Chain joined_;
};

}  // namespace perfpipe::perfdata
