#include "symbolize/merger.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace perfpipe::symbolize {
namespace {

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

void Merger::pass_by(Sample& sample) {
  sample.time.reset();
  sample.ip = sample.stack.front().ip;
  next_.on_sample(sample);
}

void Merger::on_sample(Sample& sample) {
  if (size_ + callers_.size_in_bytes() > capacity_) spill();
  Line* line = &line_of(sample);
  const u64 count = sample.count.value_or(1);
  if (!sum_fits(line->period, sample.period) || !sum_fits(line->count, count)) {
    spill();
    line = &line_of(sample);
  }
  line->count += count;
  line->period += sample.period;
  for (size_t i = 0; i < sample.counters.size(); ++i) {
    deltas_[line->first_delta + i] += sample.counters[i].delta;
  }
}

Merger::Line& Merger::line_of(const Sample& sample) {
  const u32 context = context_of(sample);
  const u64 flags = static_cast<u64>(sample.mode) << 1 | u64{sample.truncated};
  const auto [number, is_new] = line_numbers_.try_emplace(
      Fingerprint::of(bytes_of(sample.stack.data(), sample.stack.size())).with(context, flags),
      lines_.size());
  if (is_new) add_line(sample, context);
  return lines_[number->second];
}

void Merger::add_line(const Sample& sample, u32 context) {
  constexpr size_t kSlotSize = 48;  // with its share of the empty ones
  callers_.add(sample.stack.subspan(1));
  lines_.push_back({0, 0, sample.stack.front(), context, static_cast<u32>(deltas_.size()),
                    sample.mode, sample.truncated});
  deltas_.resize(deltas_.size() + sample.counters.size());
  size_ += kSlotSize + sizeof(Line) + sample.counters.size() * sizeof(u64);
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
  if (is_new) {
    contexts_.push_back(std::move(context));
    size_ += 2 * (sizeof(Context) + known->first.size());
  }
  return latest->second = known->second;
}

void Merger::spill() {
  Sample sample;
  std::vector<Counter> counters;
  std::vector<StackEntry> stack;
  const std::vector<u32> numbers = callers_.stacks_by_tail();
  for (size_t place = 0; place < numbers.size(); ++place) {
    constexpr size_t kLookAhead = 4;
    __builtin_prefetch(&lines_[numbers[std::min(place + kLookAhead, numbers.size() - 1)]]);
    const Line& line = lines_[numbers[place]];
    const Context& context = contexts_[line.context];
    counters.clear();
    for (const std::string& event : context.counter_events) {
      counters.push_back({event, deltas_[line.first_delta + counters.size()], {}, {}, {}});
    }
    const auto callers = callers_.of(numbers[place]);
    stack.assign(1, line.innermost);
    stack.insert(stack.end(), callers.begin(), callers.end());
    sample.event = context.event;
    sample.comm = context.comm;
    sample.pid = context.pid;
    sample.tid = context.tid;
    sample.count = line.count;
    sample.period = line.period;
    sample.mode = line.mode;
    sample.truncated = line.truncated;
    sample.counters = counters;
    sample.stack = stack;
    pass_by(sample);
  }
  size_ = 0;
  contexts_.clear();
  latest_context_.clear();
  context_numbers_.clear();
  line_numbers_.clear();
  lines_.clear();
  callers_ = {};
  deltas_.clear();
}

}  // namespace perfpipe::symbolize
