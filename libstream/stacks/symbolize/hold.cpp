#include "stacks/symbolize/hold.h"

#include <algorithm>

namespace perfpipe::symbolize {
namespace {

constexpr u64 kSamplesBetweenLooks = 256;
// A moment keeps a copy of its address space alive. This is that of some 400 maps.
constexpr size_t kSizeOfMoment = size_t{32} << 10;

// Any word of the stack copy may turn out to be a return address.
bool may_be_in_generated_code(const Sample& sample, const jit::Life& life) {
  const auto is_generated = [&life](Address address) { return life.may_have_generated(address); };
  if (!sample.stack.empty()) {
    return std::ranges::any_of(sample.stack, [](const StackEntry& entry) {
      return entry.frame->jit && entry.frame->sym.empty();
    });
  }
  if (is_generated(sample.ip.value_or(0))) return true;
  if (sample.callchain && std::ranges::any_of(*sample.callchain, is_generated)) return true;
  const Bytes stack = sample.user_stack.value_or(Bytes());
  for (size_t at = 0; at + sizeof(u64) <= stack.size(); at += sizeof(u64)) {
    if (is_generated(load<u64>(stack.data() + at))) return true;
  }
  return false;
}

}  // namespace

void Hold::on_record(const Record& record) {
  const Stamp& stamp = record.stamp();
  progress_.time = std::max(progress_.time, stamp.time.value_or(0));
  if (threads_.empty()) return next_.on_record(record);

  const auto* comm = record.as<Comm>();
  const bool may_end_life = record.is<Exit>() || (comm != nullptr && comm->is_exec);
  if (may_end_life) release_settled(Refresh::kAll);
  // Other threads' samples need to follow the records of maps, forks and execs, so those go ahead.
  const bool is_of_thread = record.is<Switch>() || record.is<Exit>() || (comm && !comm->is_exec);
  if (is_of_thread && by_thread_.contains(stamp.tid)) {
    const size_t size = record.fields().all().size() * sizeof(Field);
    return hold(stamp.tid, {.event = record, .size = size});
  }
  next_.on_record(record);
}

void Hold::on_sample(Sample& sample) {
  progress_.time = std::max(progress_.time, sample.time.value_or(0));
  if (!threads_.empty() && ++sample_count_ % kSamplesBetweenLooks == 0) {
    release_settled(Refresh::kAll);
  }
  jit::Life* life = machine_.generated().life_of(sample.pid).get();
  bool needs_lists = false;
  if (life != nullptr && life->may_have_lists() && !(life->lists && life->lists->is_final()) &&
      may_be_in_generated_code(sample, *life)) {
    jit::Lists& lists = machine_.generated().lists_of(*life);
    lists.begin(progress_);
    needs_lists = !lists.is_settled(sample.time, progress_.time);
  }
  if (!needs_lists && (threads_.empty() || !by_thread_.contains(sample.tid))) {
    return pass_on(sample, life);
  }

  std::shared_ptr<track::Machine::Moment> moment = machine_.moment_of(sample.pid);
  OwnedSample copy(sample);
  const size_t size = copy.size_in_bytes() + (moment.use_count() == 1 ? kSizeOfMoment : 0);
  hold(sample.tid, {std::move(copy), std::move(moment), needs_lists, size});
}

void Hold::on_pause() {
  // Where the input pauses must not decide the order of a finished recording's samples.
  release_settled(Refresh::kThoseBeingWritten);
  next_.on_pause();
}

void Hold::on_end() {
  progress_.has_ended = true;
  release_settled(Refresh::kAll);
  next_.on_end();
}

void Hold::hold(i32 tid, Held held) {
  held.number = ++held_count_;
  size_ += sizeof held + held.size;
  std::deque<Held>& queue = by_thread_[tid];
  if (queue.empty()) threads_[held.number] = tid;
  queue.push_back(std::move(held));

  while (size_ > kMostBytes) {
    const i32 oldest = threads_.begin()->second;
    if (jit::Lists* lists = awaited_by(by_thread_[oldest].front())) lists->stop_waiting(progress_);
    release_first_of(oldest);
  }
}

void Hold::release_settled(Refresh refresh) {
  HashSet<std::shared_ptr<jit::Life>> refreshed;
  for (auto next = threads_.begin(); next != threads_.end();) {
    const auto [number, tid] = *next;
    Held& first = by_thread_[tid].front();
    jit::Lists* lists = awaited_by(first);
    if (lists != nullptr && refresh == Refresh::kThoseBeingWritten && !lists->are_being_written()) {
      ++next;
      continue;
    }
    if (lists != nullptr && refreshed.insert(first.moment->life).second) lists->refresh(progress_);
    if (lists == nullptr ||
        lists->is_settled(std::get<OwnedSample>(first.event).get().time, progress_.time)) {
      release_first_of(tid);
    }
    next = threads_.upper_bound(number);
  }
}

void Hold::release_first_of(i32 tid) {
  std::deque<Held>& queue = by_thread_[tid];
  Held held = std::move(queue.front());
  queue.pop_front();
  size_ -= sizeof held + held.size;
  threads_.erase(held.number);
  if (queue.empty()) {
    by_thread_.erase(tid);
  } else {
    threads_[queue.front().number] = tid;
  }

  if (const auto* record = std::get_if<Record>(&held.event)) return next_.on_record(*record);
  machine_.pin(held.moment.get());
  pass_on(std::get<OwnedSample>(held.event).get(), held.moment->life.get());
  machine_.pin(nullptr);
}

void Hold::pass_on(Sample& sample, const jit::Life* life) {
  if (life != nullptr && life->runtime != nullptr) {
    const auto is_listed = [](const StackEntry& entry) {
      return entry.frame->jit && !entry.frame->sym.empty();
    };
    RuntimeNotes::Seen& seen = notes_.runtimes[life->runtime];
    seen.samples += sample.count.value_or(1);
    seen.has_list = seen.has_list || life->jitdump || (life->lists && life->lists->exist()) ||
                    std::ranges::any_of(sample.stack, is_listed);
  }
  next_.on_sample(sample);
}

jit::Lists* Hold::awaited_by(const Held& held) {
  return held.needs_lists ? held.moment->life->lists.get() : nullptr;
}

}  // namespace perfpipe::symbolize
