#include "symbolize/merger.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace perfpipe::symbolize {
namespace {

Bytes bytes_of(std::span<const StackEntry> stack) {
  return perfpipe::bytes_of(stack.data(), stack.size());
}

bool sum_fits(u64 left, u64 right) { return left <= std::numeric_limits<u64>::max() - right; }

}  // namespace

Merger::Merger(Sink& next, size_t capacity_in_bytes) : next_(next), capacity_(capacity_in_bytes) {}

void Merger::on_record(const Record& record) {
  // Samples stay with their own recording, and ahead of the damage that ended it.
  if (record.type == "header" || record.type == "damage") spill();
  next_.on_record(record);
}

void Merger::on_end() {
  spill();
  next_.on_end();
}

void Merger::on_sample(Sample& sample) {
  if (size_in_bytes() > capacity_) spill();
  const u32 context = context_of(sample);
  const auto [slot, is_new] = by_hash_.try_emplace(
      hash_bytes(bytes_of(sample.stack), 2 * context + (sample.truncated ? 1 : 0)));
  // After a collision the newcomer takes the slot, which costs only an extra line.
  if (is_new || !holds(entries_[slot->second], context, sample)) {
    slot->second = entries_.size();
    entries_.push_back({context, static_cast<u32>(frames_.size()),
                        static_cast<u32>(sample.stack.size()), static_cast<u32>(deltas_.size()), 0,
                        0, sample.mode, sample.truncated});
    // Untouched pages cost nothing, whereas growing would hold two copies at once.
    frames_.reserve(capacity_ / sizeof(StackEntry));
    frames_.insert(frames_.end(), sample.stack.begin(), sample.stack.end());
    deltas_.resize(deltas_.size() + sample.counters.size());
  }
  Entry& entry = entries_[slot->second];
  entry.count += sample.count.value_or(1);
  entry.period += sample.period;
  for (size_t i = 0; i < sample.counters.size(); ++i) {
    deltas_[entry.first_delta + i] += sample.counters[i].delta;
  }
}

bool Merger::Context::describes(const Sample& sample) const {
  return pid == sample.pid && event == sample.event && comm == sample.comm.value_or("") &&
         std::ranges::equal(counter_events, sample.counters, {}, {}, &Counter::event);
}

u32 Merger::context_of(const Sample& sample) {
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
  if (is_new) contexts_.push_back(std::move(context));
  return latest->second = known->second;
}

bool Merger::holds(const Entry& entry, u32 context, const Sample& sample) const {
  return entry.context == context && entry.mode == sample.mode &&
         entry.truncated == sample.truncated && sum_fits(entry.period, sample.period) &&
         bytes_of({&frames_[entry.first_frame], entry.frame_count}) == bytes_of(sample.stack);
}

size_t Merger::size_in_bytes() const {
  constexpr size_t kSlotSize = 32;
  return frames_.size() * sizeof(StackEntry) + entries_.size() * (sizeof(Entry) + kSlotSize) +
         deltas_.size() * sizeof(u64) + contexts_.size() * 2 * sizeof(Context);
}

void Merger::spill() {
  Sample sample;
  std::vector<Counter> counters;
  for (const Entry& entry : entries_) {
    const Context& context = contexts_[entry.context];
    counters.clear();
    for (const std::string& event : context.counter_events) {
      counters.push_back({event, deltas_[entry.first_delta + counters.size()], {}, {}, {}});
    }
    sample.event = context.event;
    sample.comm = context.comm;
    sample.pid = context.pid;
    sample.tid = context.tid;
    sample.count = entry.count;
    sample.period = entry.period;
    sample.mode = entry.mode;
    sample.truncated = entry.truncated;
    sample.counters = counters;
    sample.stack = {&frames_[entry.first_frame], entry.frame_count};
    sample.ip = sample.stack.front().ip;
    next_.on_sample(sample);
  }
  contexts_.clear();
  latest_context_.clear();
  context_numbers_.clear();
  entries_.clear();
  frames_.clear();
  deltas_.clear();
  by_hash_.clear();
}

}  // namespace perfpipe::symbolize
