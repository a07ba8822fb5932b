#include "symbolize/repeat_counter.h"

#include <algorithm>
#include <utility>

namespace perfpipe::symbolize {
namespace {

constexpr size_t kBucketCount = size_t{1} << 15;
constexpr size_t kMostBytes = size_t{6} << 20;

// The frequent records that have no bearing on what an address means.
bool changes_nothing(const Record& record) {
  constexpr std::array<std::string_view, 7> kTypes = {
      "lost", "lost_samples", "throttle", "unthrottle", "switch", "switch_cpu_wide", "aux"};
  return std::ranges::find(kTypes, record.type) != kTypes.end();
}

bool is_only_a_chain(const Sample& sample) {
  return !sample.user_stack && sample.stack.empty() && sample.counters.empty() && !sample.comm &&
         !sample.count;
}

// What generated code lay at an address depends on the sample's time.
bool has_generated_code(std::span<const StackEntry> stack) {
  return std::ranges::any_of(stack, [](const StackEntry& entry) { return entry.frame->jit; });
}

}  // namespace

void RepeatCounter::on_record(const Record& record) {
  settle_until(0);
  if (!changes_nothing(record)) {
    pass_on_repeats();
    ++epoch_;
  }
  next_.on_record(record);
}

void RepeatCounter::on_end() {
  settle_until(0);
  pass_on_repeats();
  next_.on_end();
}

void RepeatCounter::on_sample(Sample& sample) {
  if (!is_only_a_chain(sample)) {
    settle_until(0);
    return next_.on_sample(sample);
  }
  if (buckets_.empty()) {
    buckets_.resize(kBucketCount);
    repeated_.reserve(kBucketCount);
  }
  const std::span<const u64> chain = sample.callchain.value_or(std::span<const u64>());
  const u64 task = u64{static_cast<u32>(sample.pid)} << 32 | static_cast<u32>(sample.tid);
  if (sample.event != event_) {
    event_ = *events_.emplace(sample.event).first;
    event_hash_ = hash_bytes(event_);
  }
  const u64 kind = event_hash_ + scrambled(epoch_ << 8 | static_cast<u64>(sample.mode));
  const Fingerprint key = Fingerprint::of(bytes_of(chain.data(), chain.size()))
                              .with(task, kind + sample.ip.value_or(0));
  __builtin_prefetch(&bucket_of(key));

  settle_until(waiting_.size() - 1);
  Waiting& waiting = waiting_[arrived_++ % waiting_.size()];
  if (waiting.callchain.size() < chain.size()) waiting.callchain.resize(chain.size());
  std::copy(chain.begin(), chain.end(), waiting.callchain.begin());
  waiting.essence = {event_,      {waiting.callchain.data(), chain.size()},
                     sample.time, sample.ip,
                     sample.pid,  sample.tid,
                     sample.mode};
  waiting.period = sample.period;
  waiting.key = key;
}

inline RepeatCounter::Bucket& RepeatCounter::bucket_of(const Fingerprint& key) {
  return buckets_[Fingerprint::Hash()(key) % kBucketCount];
}

inline void RepeatCounter::settle_until(size_t most_waiting) {
  while (arrived_ - settled_ > most_waiting) settle(waiting_[settled_++ % waiting_.size()]);
}

inline void RepeatCounter::settle(const Waiting& waiting) {
  auto& slots = bucket_of(waiting.key).slots;
  Slot& slot = slots[slots[0].key.low == waiting.key.low ? 0 : 1];
  if (slot.key == waiting.key) {
    const bool fits = slot.repeats + 1 != 0 && slot.period + waiting.period >= slot.period;
    if (!fits) return pass_on(waiting.essence, 1, waiting.period);
    slot.period += waiting.period;
    if (slot.repeats++ == 0) keep(waiting.essence, slot);
    return;
  }
  pass_on(waiting.essence, 1, waiting.period);
  if (has_generated_code(sample_.stack)) return;
  auto& [newer, older] = slots;
  if (newer.repeats == 0 && older.repeats == 0) older.key = newer.key;
  if (Slot& spare = newer.repeats == 0 ? newer : older; spare.repeats == 0) spare.key = waiting.key;
}

void RepeatCounter::keep(Essence essence, Slot& slot) {
  essence.callchain = arena_.copy(essence.callchain);
  repeated_.emplace_back(essence, &slot);
  size_ += sizeof repeated_.back() + essence.callchain.size_bytes();
  if (size_ > kMostBytes || repeated_.size() == kBucketCount) pass_on_repeats();
}

void RepeatCounter::pass_on(const Essence& essence, u64 count, u64 period) {
  sample_.reset();
  sample_.event = essence.event;
  sample_.callchain = essence.callchain;
  sample_.time = essence.time;
  sample_.ip = essence.ip;
  sample_.pid = essence.pid;
  sample_.tid = essence.tid;
  sample_.mode = essence.mode;
  sample_.count = count;
  sample_.period = period;
  next_.on_sample(sample_);
}

void RepeatCounter::pass_on_repeats() {
  if (repeated_.empty()) return;
  for (const auto& [essence, slot] : repeated_) {
    pass_on(essence, std::exchange(slot->repeats, 0), std::exchange(slot->period, 0));
  }
  repeated_.clear();
  arena_ = {};
  size_ = 0;
}

}  // namespace perfpipe::symbolize
