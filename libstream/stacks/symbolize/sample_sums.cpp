#include "stacks/symbolize/sample_sums.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace perfpipe::symbolize {
namespace {

constexpr size_t kBatchSize = size_t{16} << 10;

// A key is a sample's traits, its ip and its stack. So the head ends with an ip and its site, or
// with a chain's marker and first address.
constexpr size_t kWordsBeforeStack = 2;

// The small fields of a sample share one word.
struct Traits {
  u64 context : 32;
  u64 mode : 8;
  u64 state : 22;  // 0 if there is none, or else one more than its number
  u64 exact_ip : 1;
  u64 truncated : 1;
};

}  // namespace

// This runs for every sample, so its callees are inlined, except the rare ones marked `noinline`.
[[gnu::flatten]] bool SampleSums::add(const Sample& sample) {
  const u64 count = sample.count.value_or(1);
  if (total_count_ + count < count || total_period_ + sample.period < sample.period) return false;
  total_count_ += count;
  total_period_ += sample.period;

  holds_chains_ = sample.sites.empty();
  const SumTable::Words stack =
      holds_chains_ ? *sample.callchain
                    : SumTable::Words(&sample.sites.front().ip, 2 * sample.sites.size());
  SumTable::Entry& entry = batch_.entries.emplace_back();
  entry.time = sample.time.value_or(0);
  entry.count = count;
  entry.period = sample.period;
  entry.key_size = kWordsBeforeStack + stack.size();
  entry.delta_count = sample.counters.size();
  batch_.words.push_back(
      std::bit_cast<u64>(Traits{context_of(sample), static_cast<u8>(sample.mode),
                                sample.state ? 1U + static_cast<u8>(*sample.state) : 0,
                                holds_chains_ && sample.exact_ip, sample.truncated}));
  batch_.words.push_back(holds_chains_ ? *sample.ip : sample.sites.front().ip);
  batch_.words.insert(batch_.words.end(), stack.begin(), stack.end());
  for (const Counter& counter : sample.counters) batch_.words.push_back(counter.delta);
  if (batch_.size_in_bytes() >= kBatchSize) table_.take(batch_);
  return true;
}

// Side by side, tid and pid would be read as one word, and that load waits for two recent stores.
inline bool SampleSums::Context::describes(const Sample& sample) const {
  return tid == sample.tid && event == sample.event && pid == sample.pid &&
         comm == sample.comm.value_or("") && cgroup == sample.cgroup &&
         cgroup_path == sample.cgroup_path &&
         std::ranges::equal(counter_events, sample.counters, {}, {}, &Counter::event);
}

inline u32 SampleSums::context_of(const Sample& sample) {
  if (latest_context_.size() <= 4 * contexts_.size()) {
    latest_context_.resize(std::bit_ceil(4 * contexts_.size() + 1));
  }
  u32& latest = latest_context_[static_cast<u32>(sample.tid) & (latest_context_.size() - 1)];
  if (contexts_.empty() || !contexts_[latest].describes(sample)) {
    latest = find_or_add_context(sample);
  }
  return latest;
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

void SampleSums::drain(Sink& sink) {
  table_.take(batch_);
  Sample sample;
  table_.for_each([&](const auto& sum, auto key, auto deltas) {
    restore(sum, key, deltas, sample);
    sink.on_sample(sample);
  });
  *this = {};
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

void SampleSums::restore(const SumTable::Entry& sum, SumTable::Words key, SumTable::Words deltas,
                         Sample& sample) {
  const auto traits = std::bit_cast<Traits>(key[0]);
  const SumTable::Words stack = key.subspan(kWordsBeforeStack);
  const Context& context = contexts_[traits.context];
  counters_.clear();
  for (const std::string& event : context.counter_events) {
    counters_.push_back({event, deltas[counters_.size()], {}, {}, {}});
  }
  sample.reset();
  sample.event = context.event;
  sample.pid = context.pid;
  sample.tid = context.tid;
  sample.cgroup = context.cgroup;
  sample.cgroup_path = context.cgroup_path;
  sample.unit = context.unit;
  sample.container = context.container;
  sample.count = sum.count;
  sample.period = sum.period;
  sample.mode = static_cast<CpuMode>(traits.mode);
  sample.ip = key[1];
  sample.exact_ip = traits.exact_ip;
  sample.truncated = traits.truncated;
  if (traits.state != 0) sample.state = static_cast<WaitState>(traits.state - 1);
  sample.counters = counters_;
  if (holds_chains_) {
    sample.callchain = stack;
    if (sum.time != 0) sample.time = sum.time;
    return;
  }
  sites_.resize(stack.size() / 2);
  std::memcpy(sites_.data(), stack.data(), stack.size_bytes());
  sample.sites = sites_;
  sample.comm = context.comm;
}

}  // namespace perfpipe::symbolize
