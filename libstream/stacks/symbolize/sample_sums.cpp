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
  const Fingerprint print = Fingerprint::of(stack).with(flags, ip);
  __builtin_prefetch(&slots_[print.low & (slots_.size() - 1)]);

  if (added_ - settled_ == pending_.size()) settle();
  Pending& pending = pending_[added_++ % pending_.size()];
  pending.slot = {print.low, static_cast<u32>(print.high), 0, count, sample.period};
  Sum& sum = pending.sum;
  sum.innermost = load<std::array<u64, 2>>(stack.data());
  sum.ip = ip;
  sum.first_time = sample.time.value_or(0);
  sum.context = context;
  sum.mode = sample.mode;
  sum.is_chain = is_chain;
  sum.exact_ip = exact_ip;
  sum.truncated = sample.truncated;
  sum.state = sample.state;
  const Bytes callers = stack.substr(sizeof(Sum::innermost));
  pending.caller_count = callers.size() / sizeof(u64);
  if (pending.callers.size() < pending.caller_count) pending.callers.resize(pending.caller_count);
  std::copy_n(callers.data(), callers.size(), reinterpret_cast<char*>(pending.callers.data()));
  if (sample.counters.empty()) return true;

  while (settled_ + 1 < added_) settle();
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
  Pending& pending = pending_[settled_++ % pending_.size()];
  Slot& slot = slot_for(pending.slot);
  if (slot.number != 0) {
    slot.count += pending.slot.count;
    slot.period += pending.slot.period;
    return slot.number;
  }
  const size_t counter_count = contexts_[pending.sum.context].counter_events.size();
  pending.sum.first_delta = deltas_.size();
  deltas_.resize(deltas_.size() + counter_count);
  const u32 callers = callers_.add({pending.callers.data(), pending.caller_count});
  sums_.emplace_back(pending.sum).callers = callers;
  slot = pending.slot;
  slot.number = sums_.size();
  size_ += 2 * sizeof(Slot) + sizeof(Sum) + counter_count * sizeof(u64);
  if (2 * sums_.size() > slots_.size()) {
    for (const Slot& moved : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (moved.number != 0) slot_for(moved) = moved;
    }
    sums_.reserve(slots_.size() / 2 + 1);
  }
  return sums_.size();
}

inline bool SampleSums::Context::describes(const Sample& sample) const {
  return pid == sample.pid && event == sample.event && comm == sample.comm.value_or("") &&
         cgroup == sample.cgroup && cgroup_path == sample.cgroup_path &&
         std::ranges::equal(counter_events, sample.counters, {}, {}, &Counter::event);
}

inline u32 SampleSums::context_of(const Sample& sample) {
  const auto latest = latest_context_.find(sample.tid);
  if (latest != latest_context_.end() && contexts_[latest->second].describes(sample)) {
    return latest->second;
  }
  return latest_context_[sample.tid] = find_or_add_context(sample);
}

[[gnu::noinline]] u32 SampleSums::find_or_add_context(const Sample& sample) {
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
  return known->second;
}

void SampleSums::for_each(const std::function<void(Sample&)>& visit) {
  constexpr size_t kLookAhead = 4;
  while (settled_ < added_) settle();
  const std::vector<u32> places = callers_.places_of_stacks();
  std::vector<Slot> sorted(places.size());
  for (const Slot& slot : slots_) {
    if (slot.number != 0) sorted[places[slot.number - 1]] = slot;
  }
  Sample sample;
  for (size_t place = 0; place < sorted.size(); ++place) {
    const Sum& later = sums_[sorted[std::min(place + kLookAhead, sorted.size() - 1)].number - 1];
    __builtin_prefetch(&later);
    __builtin_prefetch(&later.state);
    restore(sorted[place], sample);
    visit(sample);
  }
}

void SampleSums::make_sum_of_itself(Sample& sample) {
  sample.time.reset();
  sample.cpu.reset();
  sample.addr.reset();
  sample.window.reset();
  sample.regs.clear();
  if (!sample.details.empty()) sample.details.clear();
  sample.ip = sample.sites.front().ip;
  sample.exact_ip = false;
  if (!sample.count) sample.count = 1;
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

  const std::span<const u64> callers = callers_[sum.callers];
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
