#pragma once

#include <array>
#include <vector>

#include "base/hash.h"
#include "record/capture/ring_set.h"
#include "record/events/event.h"
#include "record/events/kernel.h"

namespace perfpipe::recorder {

// The set holds a descriptor for each event and each tracker, for each subject and CPU.
class EventSet {
 public:
  // Each id that the kernel gives a descriptor stands for one source.
  struct Source {
    u32 event = 0;  // trackers pass as the first
    int cpu = 0;
    RingSet::Kind kind = RingSet::Kind::kTracking;
  };
  struct Options {
    // With these, events start by themselves when their task next calls exec.
    bool track_at_exec = false;
    bool sample_at_exec = false;
    // The first event takes on this attr, and with it the work of the first tracker. That saves
    // descriptors, but puts maps into the rings of samples.
    std::optional<perf_event_attr> tracking_event{};
  };

  EventSet(const std::vector<Event>& events, std::vector<perf_event_attr> trackers,
           const RingSet& rings, const Options& options);

  // These skip a task that has gone and a CPU that is offline, and throw Error with the remedy if
  // the kernel refuses. Tasks that a subject creates later inherit its events. Both use the CPUs in
  // `among`. `sampled` are the CPUs with which `sample` is called next for the subject, if it is.
  void track(Subject subject, const CpuList* sampled, const CpuList& among = {});
  void sample(Subject subject, const CpuList& cpus, const CpuList& among = {});

  void start_tracking() const;
  void start_sampling();
  // A thread that is born while its parent's events are being enabled may get disabled copies. The
  // kernel swaps equal copies between threads, so all later threads may then inherit those.
  void enable_again(bool is_sampling) const;
  void stop() const;

  bool has_maps_among_samples() const { return options_.tracking_event.has_value(); }
  Source source_of(u64 id) const;
  // This counts the records for which such rings had no room, or is 0 if the kernel does not tell.
  u64 count_lost(RingSet::Kind kind) const;
  // The times are those of all the event's descriptors. They are 0 if it needs no counter.
  CounterTimes times_of(u32 event) const;

 private:
  struct Descriptor {
    Fd fd;
    Subject subject;
    Source source;
    u64 head_start = 0;  // for how long a tracker had run when sampling started
  };

  bool open(perf_event_attr attr, Subject subject, Source source, int leader);
  void control(unsigned long request, bool of_trackers) const;

  const std::vector<Event>& events_;
  std::vector<perf_event_attr> tracker_attrs_;
  const RingSet& rings_;
  Options options_;
  std::vector<Descriptor> descriptors_;
  HashMap<u64, Source> sources_;
};

}  // namespace perfpipe::recorder
