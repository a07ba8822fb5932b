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
  constexpr size_t kSlotSize = 48;  // This includes its share of the empty slots.
  const u32 context = context_of(sample);
  const u64 state = sample.state ? 1 + static_cast<u64>(*sample.state) : 0;
  const u64 flags = state << 8 | static_cast<u64>(sample.mode) << 1 | u64{sample.truncated};
  const Fingerprint stack = Fingerprint::of(bytes_of(sample.sites.data(), sample.sites.size()));
  const auto [number, is_new] = sum_numbers_.try_emplace(stack.with(context, flags), sums_.size());
  if (!is_new) return sums_[number->second];

  callers_.add(sample.sites.subspan(1));
  sums_.push_back({0, 0, sample.sites.front(), context, static_cast<u32>(deltas_.size()),
                   sample.mode, sample.truncated, sample.state});
  deltas_.resize(deltas_.size() + sample.counters.size());
  size_ += kSlotSize + sizeof(Sum) + sample.counters.size() * sizeof(u64);
  return sums_.back();
}

bool SampleSums::Context::describes(const Sample& sample) const {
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

void SampleSums::for_each(const std::function<void(Sample&)>& visit) const {
  Sample sample;
  std::vector<Counter> counters;
  std::vector<SiteEntry> stack;
  for (const u32 number : callers_.stacks_by_tail()) {
    const Sum& sum = sums_[number];
    const Context& context = contexts_[sum.context];
    counters.clear();
    for (const std::string& event : context.counter_events) {
      counters.push_back({event, deltas_[sum.first_delta + counters.size()], {}, {}, {}});
    }
    const std::span<const SiteEntry> callers = callers_.of(number);
    stack.assign(1, sum.innermost);
    stack.insert(stack.end(), callers.begin(), callers.end());
    sample.event = context.event;
    sample.comm = context.comm;
    sample.pid = context.pid;
    sample.tid = context.tid;
    sample.cgroup = context.cgroup;
    sample.cgroup_path = context.cgroup_path;
    sample.unit = context.unit;
    sample.container = context.container;
    sample.count = sum.count;
    sample.period = sum.period;
    sample.mode = sum.mode;
    sample.ip = sum.innermost.ip;
    sample.truncated = sum.truncated;
    sample.state = sum.state;
    sample.counters = counters;
    sample.sites = stack;
    visit(sample);
  }
}

}  // namespace perfpipe::symbolize
