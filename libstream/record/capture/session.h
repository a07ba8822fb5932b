#pragma once

#include <memory>

#include "record/capture/event_loop.h"
#include "record/capture/event_parser.h"
#include "record/capture/kernel_maps.h"
#include "record/capture/relay.h"
#include "record/capture/target.h"

namespace perfpipe::capture {

// The path of the data: events, rings, relay and spool, with the keeper beside them.
class Session {
 public:
  // Opens everything and writes the preamble. `command` is the process that waits to call exec.
  Session(const Settings& settings, std::vector<Event> events, const Tracefs& tracefs,
          Target& target, i32 command, const Destination& destination, const Log& log);

  void start();
  // Has `loop` drain the rings as they fill.
  void watch_rings(EventLoop& loop);
  // Drains the rings and sends everything on. False if nothing has happened lately.
  bool end_round();
  void stop();

  Spool& spool() { return spool_; }
  // Null if nothing is kept.
  Keeper* keeper() { return keeper_.get(); }
  Tally tally() const;

 private:
  void drain();

  const Settings& settings_;
  const Target& target_;
  const KernelSupport support_;
  const Origin::ClockPair clocks_;
  const Vdso vdso_ = own_vdso();
  RingSet rings_;
  std::vector<Event> events_;
  EventSet open_events_;
  std::unique_ptr<Keeper> keeper_;
  ProcessTable processes_;
  Spool spool_;
  Relay relay_;
  u64 preamble_size_ = 0;
};

}  // namespace perfpipe::capture
