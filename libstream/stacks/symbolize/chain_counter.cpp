#include "stacks/symbolize/chain_counter.h"

#include <algorithm>
#include <utility>

namespace perfpipe::symbolize {
namespace {

// Until then samples take the ordinary way. That opens the files in use while their processes live,
// and starts the kernel's symbols loading.
constexpr u64 kSamplesBeforeCounting = 1000;
constexpr size_t kSlotCount = size_t{1} << 17;
constexpr size_t kMostKinds = kSlotCount / 2;
constexpr size_t kMostTailBytes = size_t{6} << 20;
// So many would soon fill the Merger's table, which could then join them with little.
constexpr size_t kKindsNotWorthMerging = 20'000;

// The frequent records that have no bearing on what an address means.
bool changes_nothing(const Record& record) {
  constexpr std::array<std::string_view, 7> kTypes = {
      "lost", "lost_samples", "throttle", "unthrottle", "switch", "switch_cpu_wide", "aux"};
  return std::ranges::find(kTypes, record.type()) != kTypes.end();
}

bool is_only_a_chain(const Sample& sample) {
  return sample.callchain && sample.callchain->size() >= 2 && sample.ip && !sample.user_stack &&
         sample.stack.empty() && sample.counters.empty() && !sample.comm && !sample.count;
}

size_t first_slot_of(const Fingerprint& key) { return Fingerprint::Hash()(key) % kSlotCount; }

}  // namespace

void ChainCounter::on_record(const Record& record) {
  if (!changes_nothing(record)) {
    settle_until(0);
    pass_on();
    samples_since_change_ = 0;
  }
  locator_.on_record(record);
}

void ChainCounter::on_end() {
  settle_until(0);
  pass_on();
  locator_.on_end();
}

void ChainCounter::on_sample(Sample& sample) {
  if (!is_only_a_chain(sample) || ++samples_since_change_ <= kSamplesBeforeCounting) {
    return locator_.on_sample(sample);
  }
  if (slots_.empty()) {
    slots_.resize(kSlotCount);
    kinds_.reserve(kMostKinds);
  }
  if (event_ == nullptr || *event_ != sample.event) {
    event_ = &*events_.emplace(sample.event).first;
    event_hash_ = hash_bytes(sample.event);
  }
  const std::span<const u64> chain = *sample.callchain;
  const u64 task = u64{static_cast<u32>(sample.pid)} << 32 | static_cast<u32>(sample.tid);
  const u64 rest = event_hash_ + scrambled(static_cast<u64>(sample.mode)) + *sample.ip;
  const Fingerprint key = Fingerprint::of(bytes_of(chain.data(), chain.size())).with(task, rest);
  __builtin_prefetch(&slots_[first_slot_of(key)]);

  settle_until(waiting_.size() - 1);
  Waiting& waiting = waiting_[arrived_++ % waiting_.size()];
  waiting.head = {event_,     sample.time, *sample.ip, {chain[0], chain[1]},
                  sample.pid, sample.tid,  sample.mode};
  waiting.tail.assign(chain.begin() + 2, chain.end());
  waiting.period = sample.period;
  waiting.key = key;
}

inline void ChainCounter::settle_until(size_t most_waiting) {
  while (arrived_ - settled_ > most_waiting) settle(waiting_[settled_++ % waiting_.size()]);
}

inline void ChainCounter::settle(const Waiting& waiting) {
  size_t at = first_slot_of(waiting.key);
  while (slots_[at].key != waiting.key && slots_[at].count != 0) at = (at + 1) % kSlotCount;
  Slot& slot = slots_[at];
  const bool is_new = slot.count == 0;
  if (is_new ? locator_.needs_times(waiting.head.pid)
             : slot.period + waiting.period < slot.period) {
    return locator_.on_sample(rebuild(waiting.head, waiting.tail, {{}, 1, waiting.period}));
  }
  ++slot.count;
  slot.period += waiting.period;
  if (!is_new) return;
  slot.key = waiting.key;
  kinds_.emplace_back(waiting.head, &slot);
  tails_.add(waiting.tail);
  if (kinds_.size() == kMostKinds || tails_.size_in_bytes() > kMostTailBytes) pass_on();
}

Sample& ChainCounter::rebuild(const Head& head, std::span<const u64> tail, const Slot& sums) {
  callchain_.assign(head.entries.begin(), head.entries.end());
  callchain_.insert(callchain_.end(), tail.begin(), tail.end());
  sample_.reset();
  sample_.event = *head.event;
  sample_.callchain = callchain_;
  sample_.time = head.time;
  sample_.ip = head.ip;
  sample_.pid = head.pid;
  sample_.tid = head.tid;
  sample_.mode = head.mode;
  sample_.count = sums.count;
  sample_.period = sums.period;
  return sample_;
}

void ChainCounter::pass_on() {
  if (kinds_.empty()) return;
  const std::vector<u32> order = tails_.stacks_by_tail();
  const auto later = [&](size_t place) -> auto& {
    return kinds_[order[std::min(place, order.size() - 1)]];
  };
  for (size_t place = 0; place < order.size(); ++place) {
    __builtin_prefetch(&later(place + 4).second);
    __builtin_prefetch(&later(place + 4).first);
    __builtin_prefetch(later(place + 2).second);
    const auto& [head, slot] = kinds_[order[place]];
    Sample& sample = rebuild(head, tails_.of(order[place]), std::exchange(*slot, {}));
    locator_.locate(sample);
    order.size() < kKindsNotWorthMerging ? merger_.on_sample(sample) : merger_.pass_by(sample);
  }
  kinds_.clear();
  tails_ = {};
}

}  // namespace perfpipe::symbolize
