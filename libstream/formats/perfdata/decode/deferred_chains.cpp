#include "formats/perfdata/decode/deferred_chains.h"

#include <utility>

#include "formats/perfdata/limits.h"

namespace perfpipe::perfdata {
namespace {

u64 memory_of(const auto& held) { return sizeof held + held.bytes.size(); }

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
  std::shared_ptr<PendingChain>& chain = latest_of_thread_[tid];
  if (!chain || chain->cookie != cookie) {
    // The thread has been back in user mode, so the frames of its previous cookie were lost.
    if (chain) resolve(*chain);
    chain = std::make_shared<PendingChain>();
    chain->cookie = cookie;
  }
  enqueue(record, chain);
}

void DeferredChains::add_other(const RawRecord& record) { enqueue(record, nullptr); }

bool DeferredChains::add_chain(i32 tid, u64 cookie, Chain frames) {
  const auto found = latest_of_thread_.find(tid);
  if (found == latest_of_thread_.end()) return false;
  PendingChain& chain = *found->second;
  if (chain.cookie != cookie || chain.is_resolved) return false;
  chain.frames = std::move(frames);
  resolve(chain);
  drain_queue();
  return true;
}

void DeferredChains::end_thread(i32 tid) {
  const auto found = latest_of_thread_.find(tid);
  if (found == latest_of_thread_.end()) return;
  resolve(*found->second);
  latest_of_thread_.erase(found);
  drain_queue();
}

void DeferredChains::finish() {
  for (const auto& entry : latest_of_thread_) resolve(*entry.second);
  drain_queue();
}

void DeferredChains::enqueue(const RawRecord& record, std::shared_ptr<PendingChain> chain) {
  queue_.push_back({std::string(record.bytes), record, std::move(chain)});
  queue_memory_ += memory_of(queue_.back());
  drain_queue();
}

void DeferredChains::resolve(PendingChain& chain) {
  chain.is_resolved = true;
  for (HeldRecord& held : std::exchange(chain.overtaken, {})) {
    overtaken_memory_ -= memory_of(held);
    pass(held, &chain);
  }
}

void DeferredChains::drain_queue() {
  while (!queue_.empty()) {
    const bool is_ready = !queue_.front().chain || queue_.front().chain->is_resolved;
    if (!is_ready && queue_memory_ <= kMaxDeferralMemory) return;
    HeldRecord first = std::move(queue_.front());
    queue_.pop_front();
    queue_memory_ -= memory_of(first);
    const std::shared_ptr<PendingChain> chain = std::move(first.chain);
    if (is_ready || overtaken_memory_ > kMaxDeferredSampleMemory) {
      pass(first, chain.get());
    } else {
      overtaken_memory_ += memory_of(first);
      chain->overtaken.push_back(std::move(first));
    }
  }
}

void DeferredChains::pass(HeldRecord& held, const PendingChain* chain) {
  held.record.bytes = held.bytes;
  pass_(held.record, chain != nullptr && chain->frames ? &*chain->frames : nullptr);
}

}  // namespace perfpipe::perfdata
