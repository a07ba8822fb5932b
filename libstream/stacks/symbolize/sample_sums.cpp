#include "stacks/symbolize/sample_sums.h"

#include <fmt/core.h>

#include <algorithm>

namespace perfpipe::symbolize {

bool SampleSums::add(const Sample& sample) {
  const u64 count = sample.count.value_or(1);
  if (total_count_ + count < count || total_period_ + sample.period < sample.period) return false;
  total_count_ += count;
  total_period_ += sample.period;

  const bool is_chain = sample.sites.empty();
  const Bytes stack = is_chain ? bytes_of(sample.callchain->data(), sample.callchain->size())
                               : bytes_of(sample.sites.data(), sample.sites.size());
  const u32 context = context_of(sample);
  const Address ip = is_chain ? *sample.ip : sample.sites.front().ip;
  const bool exact_ip = is_chain && sample.exact_ip;
  const u64 state = sample.state ? 1 + static_cast<u64>(*sample.state) : 0;
  const u64 flags = u64{context} << 32 | state << 16 | static_cast<u64>(sample.mode) << 8 |
                    u64{exact_ip} << 1 | u64{sample.truncated};
  const Fingerprint of_stack = Fingerprint::of(stack);
  latest_hash_ = of_stack.low;
  const Fingerprint print = of_stack.with(flags, ip);
  __builtin_prefetch(&slots_[print.low & (slots_.size() - 1)]);

  if (has_pending_) settle();
  pending_.slot = {print.low, static_cast<u32>(print.high), 0, count, sample.period};
  pending_.sum = {.innermost = load<std::array<u64, 2>>(stack.data()),
                  .ip = ip,
                  .first_time = sample.time.value_or(0),
                  .context = context,
                  .first_delta = 0,
                  .mode = sample.mode,
                  .is_chain = is_chain,
                  .exact_ip = exact_ip,
                  .truncated = sample.truncated,
                  .state = sample.state};
  const Bytes callers = stack.substr(sizeof(Sum::innermost));
  pending_.caller_count = callers.size() / sizeof(u64);
  if (pending_.callers.size() < pending_.caller_count)
    pending_.callers.resize(pending_.caller_count);
  std::copy_n(callers.data(), callers.size(), reinterpret_cast<char*>(pending_.callers.data()));
  has_pending_ = true;
  if (sample.counters.empty()) return true;

  size_t delta = sums_[settle() - 1].first_delta;
  for (const Counter& counter : sample.counters) deltas_[delta++] += counter.delta;
  return true;
}

SampleSums::Slot& SampleSums::slot_for(const Slot& wanted) {
  for (size_t at = wanted.key;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.number == 0 || (slot.key == wanted.key && slot.more_key == wanted.more_key))
      return slot;
  }
}

u32 SampleSums::settle() {
  has_pending_ = false;
  Slot& slot = slot_for(pending_.slot);
  if (slot.number != 0) {
    slot.count += pending_.slot.count;
    slot.period += pending_.slot.period;
    return slot.number;
  }
  const size_t counter_count = contexts_[pending_.sum.context].counter_events.size();
  pending_.sum.first_delta = deltas_.size();
  deltas_.resize(deltas_.size() + counter_count);
  sums_.push_back(pending_.sum);
  callers_.add({pending_.callers.data(), pending_.caller_count});
  slot = pending_.slot;
  slot.number = sums_.size();
  size_ += 2 * sizeof(Slot) + sizeof(Sum) + counter_count * sizeof(u64);
  if (2 * sums_.size() > slots_.size()) {
    for (const Slot& moved : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (moved.number != 0) slot_for(moved) = moved;
    }
  }
  return sums_.size();
}

inline bool SampleSums::Context::describes(const Sample& sample) const {
  return pid == sample.pid && event == sample.event && comm == sample.comm.value_or("") &&
         cgroup == sample.cgroup && cgroup_path == sample.cgroup_path &&
         std::ranges::equal(counter_events, sample.counters, {}, {}, &Counter::event);
}

u32 SampleSums::context_of(const Sample& sample) {
  const auto [latest, is_new_thread] = latest_context_.try_emplace(sample.tid);
  if (!is_new_thread && contexts_[latest->second].describes(sample)) return latest->second;

  Context context{.event = std::string(sample.event),
                  .comm = std::string(sample.comm.value_or("")),
                  .pid = sample.pid,
                  .tid = sample.tid,
                  .cgroup = sample.cgroup,
                  .cgroup_path = std::string(sample.cgroup_path),
                  .unit = std::string(sample.unit),
                  .container = std::string(sample.container)};
  std::string key =
      fmt::format("{} {} {} {} {} {}{}{}", sample.pid, sample.tid, sample.cgroup.value_or(0),
                  context.comm.size(), context.cgroup_path.size(), context.comm,
                  context.cgroup_path, context.event);
  for (const Counter& counter : sample.counters) {
    (key += '\0') += context.counter_events.emplace_back(counter.event);
  }
  const auto [known, is_new] = context_numbers_.try_emplace(std::move(key), contexts_.size());
  if (is_new) {
    contexts_.push_back(std::move(context));
    size_ += 2 * (sizeof(Context) + known->first.size());
  }
  return latest->second = known->second;
}

void SampleSums::for_each(const std::function<void(Sample&)>& visit) {
  constexpr size_t kLookAhead = 4;
  if (has_pending_) settle();
  std::vector<u32> order = callers_.stacks_by_tail();
  std::vector<u32> places(order.size());
  for (u32 place = 0; place < order.size(); ++place) places[order[place]] = place;
  for (u32 at = 0; at < slots_.size(); ++at) {
    if (slots_[at].number != 0) order[places[slots_[at].number - 1]] = at;
  }
  const auto slot_at = [&](size_t place) -> const Slot& {
    return slots_[order[std::min(place, order.size() - 1)]];
  };
  Sample sample;
  for (size_t place = 0; place < order.size(); ++place) {
    __builtin_prefetch(&slot_at(place + 2 * kLookAhead));
    __builtin_prefetch(&sums_[slot_at(place + kLookAhead).number - 1]);
    restore(slot_at(place), sample);
    visit(sample);
  }
}

void SampleSums::restore(const Slot& slot, Sample& sample) {
  const Sum& sum = sums_[slot.number - 1];
  const Context& context = contexts_[sum.context];
  counters_.clear();
  for (const std::string& event : context.counter_events) {
    counters_.push_back({event, deltas_[sum.first_delta + counters_.size()], {}, {}, {}});
  }
  sample.reset();
  sample.event = context.event;
  sample.pid = context.pid;
  sample.tid = context.tid;
  sample.cgroup = context.cgroup;
  sample.cgroup_path = context.cgroup_path;
  sample.unit = context.unit;
  sample.container = context.container;
  sample.count = slot.count;
  sample.period = slot.period;
  sample.mode = sum.mode;
  sample.ip = sum.ip;
  sample.exact_ip = sum.exact_ip;
  sample.truncated = sum.truncated;
  sample.state = sum.state;
  sample.counters = counters_;

  const std::span<const u64> callers = callers_.of(slot.number - 1);
  chain_.assign(sum.innermost.begin(), sum.innermost.end());
  chain_.insert(chain_.end(), callers.begin(), callers.end());
  if (sum.is_chain) {
    sample.callchain = chain_;
    if (sum.first_time != 0) sample.time = sum.first_time;
    return;
  }
  sites_.resize(chain_.size() / 2);
  std::memcpy(sites_.data(), chain_.data(), sites_.size() * sizeof(SiteEntry));
  sample.sites = sites_;
  sample.comm = context.comm;
}

}  // namespace perfpipe::symbolize
