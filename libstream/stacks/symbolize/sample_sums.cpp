#include "stacks/symbolize/sample_sums.h"

#include <fmt/core.h>

#include <algorithm>

namespace perfpipe::symbolize {

bool SampleSums::add(const Sample& sample) {
  Sum& sum = sum_of(sample);
  const u64 count = sample.count.value_or(1);
  if (sum.count + count < count || sum.period + sample.period < sample.period) return false;
  sum.count += count;
  sum.period += sample.period;
  for (size_t i = 0; i < sample.counters.size(); ++i) {
    deltas_[sum.first_delta + i] += sample.counters[i].delta;
  }
  return true;
}

SampleSums::Sum& SampleSums::sum_of(const Sample& sample) {
  constexpr size_t kSlotSize = 48;  // with its share of the empty ones
  const u32 context = context_of(sample);
  const u64 flags = static_cast<u64>(sample.mode) << 1 | u64{sample.truncated};
  const Fingerprint stack = Fingerprint::of(bytes_of(sample.stack.data(), sample.stack.size()));
  const auto [number, is_new] = sum_numbers_.try_emplace(stack.with(context, flags), sums_.size());
  if (!is_new) return sums_[number->second];

  callers_.add(sample.stack.subspan(1));
  sums_.push_back({0, 0, sample.stack.front(), context, static_cast<u32>(deltas_.size()),
                   sample.mode, sample.truncated});
  deltas_.resize(deltas_.size() + sample.counters.size());
  size_ += kSlotSize + sizeof(Sum) + sample.counters.size() * sizeof(u64);
  return sums_.back();
}

bool SampleSums::Context::describes(const Sample& sample) const {
  return pid == sample.pid && event == sample.event && comm == sample.comm.value_or("") &&
         std::ranges::equal(counter_events, sample.counters, {}, {}, &Counter::event);
}

u32 SampleSums::context_of(const Sample& sample) {
  const auto [latest, is_new_thread] = latest_context_.try_emplace(sample.tid);
  if (!is_new_thread && contexts_[latest->second].describes(sample)) return latest->second;

  Context context{
      std::string(sample.event), std::string(sample.comm.value_or("")), sample.pid, sample.tid, {}};
  std::string key = fmt::format("{} {} {} {}{}", sample.pid, sample.tid, context.comm.size(),
                                context.comm, context.event);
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

void SampleSums::for_each(const std::function<void(Sample&)>& visit) const {
  constexpr size_t kLookAhead = 4;
  Sample sample;
  std::vector<Counter> counters;
  std::vector<StackEntry> stack;
  const std::vector<u32> order = callers_.stacks_by_tail();
  for (size_t place = 0; place < order.size(); ++place) {
    __builtin_prefetch(&sums_[order[std::min(place + kLookAhead, order.size() - 1)]]);
    const Sum& sum = sums_[order[place]];
    const Context& context = contexts_[sum.context];
    counters.clear();
    for (const std::string& event : context.counter_events) {
      counters.push_back({event, deltas_[sum.first_delta + counters.size()], {}, {}, {}});
    }
    const std::span<const StackEntry> callers = callers_.of(order[place]);
    stack.assign(1, sum.innermost);
    stack.insert(stack.end(), callers.begin(), callers.end());
    sample.event = context.event;
    sample.comm = context.comm;
    sample.pid = context.pid;
    sample.tid = context.tid;
    sample.count = sum.count;
    sample.period = sum.period;
    sample.mode = sum.mode;
    sample.truncated = sum.truncated;
    sample.counters = counters;
    sample.stack = stack;
    visit(sample);
  }
}

}  // namespace perfpipe::symbolize
