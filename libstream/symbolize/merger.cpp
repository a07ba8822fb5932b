#include "symbolize/merger.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace perfpipe::symbolize {
namespace {

Fingerprint fingerprint_of(std::span<const StackEntry> stack) {
  return Fingerprint::of(bytes_of(stack.data(), stack.size()));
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
  if (size_ > capacity_) spill();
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
  const auto [number, is_new] =
      line_numbers_.try_emplace(fingerprint_of(sample.stack).with(context, flags), lines_.size());
  if (is_new) add_line(sample, context);
  return lines_[number->second];
}

void Merger::add_line(const Sample& sample, u32 context) {
  constexpr size_t kSlotSize = 48;  // with its share of the empty ones
  const auto callers = sample.stack.subspan(1);
  const auto [shared, is_new] =
      caller_numbers_.try_emplace(fingerprint_of(callers), callers_.size());
  if (is_new) {
    callers_.push_back(stacks_.copy(callers));
    size_ += kSlotSize + callers.size_bytes();
  }
  lines_.push_back({0, 0, sample.stack.front(), shared->second, context,
                    static_cast<u32>(deltas_.size()), sample.mode, sample.truncated});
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

// In order of arrival, but with lines that share their callers side by side. Each later stage then
// finds most of a line's frames in its cache.
std::vector<u32> Merger::lines_by_callers() const {
  std::vector<u32> next_place(callers_.size());
  for (const Line& line : lines_) ++next_place[line.callers];
  std::exclusive_scan(next_place.begin(), next_place.end(), next_place.begin(), 0U);
  std::vector<u32> numbers(lines_.size());
  u32 number = 0;
  for (const Line& line : lines_) numbers[next_place[line.callers]++] = number++;
  return numbers;
}

void Merger::spill() {
  Sample sample;
  std::vector<Counter> counters;
  std::vector<StackEntry> stack;
  const std::vector<u32> numbers = lines_by_callers();
  for (size_t place = 0; place < numbers.size(); ++place) {
    constexpr size_t kLookAhead = 4;
    __builtin_prefetch(&lines_[numbers[std::min(place + kLookAhead, numbers.size() - 1)]]);
    const Line& line = lines_[numbers[place]];
    const Context& context = contexts_[line.context];
    counters.clear();
    for (const std::string& event : context.counter_events) {
      counters.push_back({event, deltas_[line.first_delta + counters.size()], {}, {}, {}});
    }
    stack.assign(1, line.innermost);
    stack.insert(stack.end(), callers_[line.callers].begin(), callers_[line.callers].end());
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
    sample.ip = line.innermost.ip;
    next_.on_sample(sample);
  }
  size_ = 0;
  contexts_.clear();
  latest_context_.clear();
  context_numbers_.clear();
  line_numbers_.clear();
  lines_.clear();
  caller_numbers_.clear();
  callers_.clear();
  stacks_ = {};
  deltas_.clear();
}

}  // namespace perfpipe::symbolize
