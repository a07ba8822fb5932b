#include "record/capture/event_set.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {
namespace {

bool has_gone(Subject subject) {
  if (subject.kind != Subject::Kind::kTask) return false;
  const auto stat = TaskStat::of(subject.id);
  return !stat || stat->exited;
}

// Each call reaches the inherited copies too.
void control(const std::vector<Fd>& events, unsigned long request) {
  for (const Fd& event : events) ioctl(event.get(), request, 0);
}

u64 total_lost(const std::vector<Fd>& events) {
  u64 total = 0;
  for (const Fd& event : events) {
    struct {
      u64 value;
      u64 lost;
    } counts{};
    if (read(event.get(), &counts, sizeof counts) == sizeof counts) total += counts.lost;
  }
  return total;
}

}  // namespace

EventSet::EventSet(const std::vector<Event>& events, std::vector<perf_event_attr> trackers,
                   const RingSet& rings, bool start_at_exec)
    : events_(events),
      tracker_attrs_(std::move(trackers)),
      rings_(rings),
      start_at_exec_(start_at_exec) {}

void EventSet::track(Subject subject) {
  for (const int cpu : rings_.cpus()) {
    for (const perf_event_attr& attr : tracker_attrs_) {
      const auto kind = attr.mmap_data ? RingSet::Kind::kDataMaps : RingSet::Kind::kTracking;
      Fd tracker = open(attr, subject, {0, cpu, kind}, -1);
      if (!tracker) return;
      trackers_.push_back(std::move(tracker));
    }
  }
}

void EventSet::sample(Subject subject, const CpuList& cpus) {
  for (const int cpu : rings_.cpus()) {
    for (u32 index = 0; index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (!includes(event.cpus, cpu) || !(event.on_all_cpus || includes(cpus, cpu))) continue;
      const int leader = event.follows_a_leader() ? leaders_.back().get() : -1;
      Fd opened = open(event.attr, subject, {index, cpu, RingSet::Kind::kSamples}, leader);
      if (!opened) return;
      (event.follows_a_leader() ? followers_ : leaders_).push_back(std::move(opened));
    }
  }
}

Fd EventSet::open(perf_event_attr attr, Subject subject, Source source, int leader) {
  attr.inherit = subject.kind == Subject::Kind::kTask;
  attr.enable_on_exec = start_at_exec_ && attr.disabled;
  Fd event = open_event(attr, subject, source.cpu, leader);
  if (!event) {
    const int error = errno;
    if (error == ESRCH || (error != EMFILE && has_gone(subject))) return {};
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
  return event;
}

void EventSet::start_tracking() const {
  if (!start_at_exec_) control(trackers_, PERF_EVENT_IOC_ENABLE);
}

void EventSet::start_sampling() const {
  if (!start_at_exec_) control(leaders_, PERF_EVENT_IOC_ENABLE);
}

void EventSet::stop() const {
  control(leaders_, PERF_EVENT_IOC_DISABLE);
  control(trackers_, PERF_EVENT_IOC_DISABLE);
}

EventSet::Source EventSet::source_of(u64 id) const {
  const auto found = sources_.find(id);
  return found == sources_.end() ? Source() : found->second;
}

EventSet::Losses EventSet::losses() const {
  return {total_lost(leaders_) + total_lost(followers_), total_lost(trackers_)};
}

}  // namespace perfpipe::recorder
