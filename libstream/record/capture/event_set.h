#pragma once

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
  // These count records for which the rings had no room.
  struct Losses {
    u64 samples = 0;
    u64 tracking = 0;
  };

  // With `start_at_exec`, events start by themselves when their task next calls exec.
  EventSet(const std::vector<Event>& events, std::vector<perf_event_attr> trackers,
           const RingSet& rings, bool start_at_exec);

  // These skip a task that has gone, and throw Error with the remedy if the kernel refuses.
  // Tasks that a subject creates later inherit its events.
  void track(Subject subject);
  void sample(Subject subject, const CpuList& cpus);

  void start_tracking() const;
  void start_sampling() const;
  void stop() const;

  Source source_of(u64 id) const;
  // The counts are zero where the kernel does not tell.
  Losses losses() const;

 private:
  Fd open(perf_event_attr attr, Subject subject, Source source, int leader);

  const std::vector<Event>& events_;
  std::vector<perf_event_attr> tracker_attrs_;
  const RingSet& rings_;
  bool start_at_exec_;
  std::vector<Fd> trackers_;
  std::vector<Fd> leaders_;
  std::vector<Fd> followers_;
  HashMap<u64, Source> sources_;
};

}  // namespace perfpipe::recorder
