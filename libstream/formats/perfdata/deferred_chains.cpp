#include "formats/perfdata/deferred_chains.h"

#include <utility>

#include "formats/perfdata/limits.h"

namespace perfpipe::perfdata {
namespace {

template <class Waiting>
u64 memory_of(const Waiting& waiting) {
  return sizeof waiting + waiting.bytes.size();
}

}  // namespace

void DeferredChains::join(Sample& sample, const Chain* user_frames) {
  if (!cookie_of(sample)) return;
  joined_.assign(sample.callchain->begin(), sample.callchain->end() - 2);
  if (user_frames == nullptr) {
    sample.truncated = true;
  } else if (!user_frames->empty()) {
    if (user_frames->front() != kUserMarker) joined_.push_back(kUserMarker);
    joined_.insert(joined_.end(), user_frames->begin(), user_frames->end());
  }
  sample.callchain = joined_;
}

void DeferredChains::add_sample(const RawRecord& record, i32 tid, u64 cookie) {
  std::shared_ptr<Promise>& promise = latest_of_thread_[tid];
  if (!promise || promise->cookie != cookie) {
    // The thread has been back in user mode, so the frames of its previous cookie were lost.
    if (promise) settle(*promise);
    promise = std::make_shared<Promise>();
    promise->cookie = cookie;
  }
  enqueue(record, promise);
}

void DeferredChains::add_other(const RawRecord& record) { enqueue(record, nullptr); }

bool DeferredChains::add_chain(i32 tid, u64 cookie, Chain frames) {
  const auto found = latest_of_thread_.find(tid);
  if (found == latest_of_thread_.end()) return false;
  Promise& promise = *found->second;
  if (promise.cookie != cookie || promise.is_settled) return false;
  promise.frames = std::move(frames);
  settle(promise);
  advance_line();
  return true;
}

void DeferredChains::end_thread(i32 tid) {
  const auto found = latest_of_thread_.find(tid);
  if (found == latest_of_thread_.end()) return;
  settle(*found->second);
  latest_of_thread_.erase(found);
  advance_line();
}

void DeferredChains::finish() {
  for (const auto& entry : latest_of_thread_) settle(*entry.second);
  advance_line();
}

void DeferredChains::enqueue(const RawRecord& record, std::shared_ptr<Promise> promise) {
  line_.push_back({std::string(record.bytes), record, std::move(promise)});
  line_memory_ += memory_of(line_.back());
  advance_line();
}

void DeferredChains::settle(Promise& promise) {
  promise.is_settled = true;
  for (Waiting& waiting : std::exchange(promise.stepped_aside, {})) {
    aside_memory_ -= memory_of(waiting);
    pass(waiting, &promise);
  }
}

void DeferredChains::advance_line() {
  while (!line_.empty()) {
    const bool is_ready = !line_.front().promise || line_.front().promise->is_settled;
    if (!is_ready && line_memory_ <= kMaxDeferralMemory) return;
    Waiting first = std::move(line_.front());
    line_.pop_front();
    line_memory_ -= memory_of(first);
    const std::shared_ptr<Promise> promise = std::move(first.promise);
    if (is_ready || aside_memory_ > kMaxDeferredSampleMemory) {
      pass(first, promise.get());
    } else {
      aside_memory_ += memory_of(first);
      promise->stepped_aside.push_back(std::move(first));
    }
  }
}

void DeferredChains::pass(Waiting& waiting, const Promise* promise) {
  waiting.record.bytes = waiting.bytes;
  pass_(waiting.record, promise != nullptr && promise->frames ? &*promise->frames : nullptr);
}

}  // namespace perfpipe::perfdata
