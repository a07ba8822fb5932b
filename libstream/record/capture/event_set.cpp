#include "record/capture/event_set.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {
namespace {

using RingKind = RingSet::Kind;

bool has_gone(Subject subject) {
  if (subject.kind != Subject::Kind::kTask) return false;
  const auto stat = TaskStat::of(subject.id);
  return !stat || stat->exited;
}

// The fields are those of the attrs' read_format. They include the inherited copies.
struct Reading {
  u64 value = 0;
  u64 enabled = 0;
  u64 running = 0;
  u64 lost = 0;
};

Reading reading_of(const Fd& event) {
  Reading reading;
  return read(event.get(), &reading, sizeof reading) > 0 ? reading : Reading();
}

bool needs_counter(const Event& event) {
  const u32 type = event.attr.type;
  return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT;
}

}  // namespace

EventSet::EventSet(const std::vector<Event>& events, std::vector<perf_event_attr> trackers,
                   const RingSet& rings, const Options& options)
    : events_(events), tracker_attrs_(std::move(trackers)), rings_(rings), options_(options) {}

void EventSet::track(Subject subject, const CpuList* sampled, const CpuList& among) {
  for (const int cpu : rings_.cpus()) {
    if (!includes(among, cpu)) continue;
    const bool event_tracks = options_.tracking_event && sampled != nullptr &&
                              includes(*sampled, cpu) && includes(events_.front().cpus, cpu);
    for (perf_event_attr attr : tracker_attrs_) {
      const auto kind = attr.mmap_data ? RingKind::kDataMaps : RingKind::kTracking;
      attr.enable_on_exec = options_.track_at_exec;
      if (kind == RingKind::kDataMaps || !event_tracks) open(attr, subject, {0, cpu, kind}, -1);
    }
  }
}

void EventSet::sample(Subject subject, const CpuList& cpus, const CpuList& among) {
  for (const int cpu : rings_.cpus()) {
    if (!includes(among, cpu)) continue;
    int leader = -1;
    for (u32 index = 0; index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (!includes(event.cpus, cpu) || !(event.on_all_cpus || includes(cpus, cpu))) continue;
      perf_event_attr attr = index == 0 ? options_.tracking_event.value_or(event.attr) : event.attr;
      attr.enable_on_exec = options_.sample_at_exec && attr.disabled;
      if (!event.follows_a_leader()) leader = -1;
      if (!open(attr, subject, {index, cpu, RingKind::kSamples}, leader)) break;
      if (!event.follows_a_leader()) leader = descriptors_.back().fd.get();
    }
  }
}

bool EventSet::open(perf_event_attr attr, Subject subject, Source source, int leader) {
  attr.inherit = subject.kind == Subject::Kind::kTask;
  Fd event = open_event(attr, subject, source.cpu, leader);
  if (!event) {
    const int error = errno;
    if (error == ESRCH) return false;
    if (error != EMFILE && (has_gone(subject) || !includes(online_cpus(), source.cpu)))
      return false;
    throw Error("cannot open {}: {}", events_[source.event].name,
                explain_refusal(error, attr, subject));
  }
  const Fd& ring = rings_.descriptor(source.cpu, source.kind);
  u64 id = 0;
  if (ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.get()) != 0 ||
      ioctl(event.get(), PERF_EVENT_IOC_ID, &id) != 0) {
    throw_errno("cannot connect {} to its ring", events_[source.event].name);
  }
  sources_.emplace(id, source);
  descriptors_.push_back({std::move(event), subject, source});
  return true;
}

// Each call reaches the inherited copies too.
void EventSet::control(unsigned long request, bool of_trackers) const {
  for (const Descriptor& descriptor : descriptors_) {
    const auto [event, cpu, kind] = descriptor.source;
    if (of_trackers == (kind != RingKind::kSamples) && !events_[event].follows_a_leader()) {
      ioctl(descriptor.fd.get(), request, 0);
    }
  }
}

void EventSet::start_tracking() const {
  if (options_.track_at_exec) return;
  control(PERF_EVENT_IOC_ENABLE, true);
  if (options_.tracking_event) control(PERF_EVENT_IOC_ENABLE, false);
}

void EventSet::start_sampling() {
  if (options_.sample_at_exec) return;
  control(PERF_EVENT_IOC_ENABLE, false);
  if (std::ranges::none_of(events_, needs_counter)) return;
  for (Descriptor& tracker : descriptors_) {
    if (tracker.source.kind == RingKind::kTracking)
      tracker.head_start = reading_of(tracker.fd).running;
  }
}

void EventSet::enable_again(bool is_sampling) const {
  start_tracking();
  if (is_sampling && !options_.sample_at_exec) control(PERF_EVENT_IOC_ENABLE, false);
}

void EventSet::stop() const {
  control(PERF_EVENT_IOC_DISABLE, false);
  control(PERF_EVENT_IOC_DISABLE, true);
}

EventSet::Source EventSet::source_of(u64 id) const {
  const auto found = sources_.find(id);
  return found == sources_.end() ? Source() : found->second;
}

u64 EventSet::count_lost(RingKind kind) const {
  u64 total = 0;
  for (const Descriptor& descriptor : descriptors_) {
    if (descriptor.source.kind == kind) total += reading_of(descriptor.fd).lost;
  }
  return total;
}

// A task's event counts as enabled while the task is on other CPUs. But the tracker beside it needs
// no counter, so it ran for as long as the event should have. Before Linux 6.2 the two have clocks
// of their own, which drift apart with each context switch, so the event's time is the limit.
CounterTimes EventSet::times_of(u32 event) const {
  CounterTimes times;
  if (!needs_counter(events_[event])) return times;
  struct Task {
    HashMap<int, const Descriptor*> trackers;  // by CPU
    u64 tracked = 0;
    u64 enabled = 0;
  };
  HashMap<int, Task> tasks;
  for (const Descriptor& descriptor : descriptors_) {
    const auto [index, cpu, kind] = descriptor.source;
    Task& task = tasks[descriptor.subject.id];
    if (kind == RingKind::kTracking) task.trackers[cpu] = &descriptor;
    if (kind != RingKind::kSamples || index != event) continue;
    const Reading reading = reading_of(descriptor.fd);
    if (descriptor.subject.kind != Subject::Kind::kTask) {
      times.enabled += reading.enabled;
    } else if (const Descriptor* tracker = task.trackers[cpu]) {
      task.tracked += reading_of(tracker->fd).running - tracker->head_start;
      task.enabled = std::max(task.enabled, reading.enabled);
    } else {
      continue;
    }
    times.running += reading.running;
  }
  for (const auto& [id, task] : tasks) times.enabled += std::min(task.tracked, task.enabled);
  return times;
}

}  // namespace perfpipe::recorder
