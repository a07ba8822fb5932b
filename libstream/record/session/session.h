#pragma once

#include <memory>

#include "code/elf/vdso.h"
#include "record/events/event_parser.h"
#include "record/session/settings.h"
#include "record/stream/relay.h"
#include "record/waits/wait_watcher.h"

namespace perfpipe::recorder {

// A session wires the events, rings, relay and spool together, with the keeper beside them.
class Session {
 public:
  // This opens everything and writes the preamble. `command` is the process that waits to call
  // exec.
  Session(const Settings& settings, std::vector<Event> events, const Tracefs& tracefs,
          Target& target, i32 command, const Destination& destination, const Log& log);

  // A wait ends early when `interrupt` is readable.
  void start(const Fd& interrupt);
  // This drains the rings once one has filled to its mark or the time is up.
  void wait_and_drain(std::chrono::nanoseconds timeout);
  // This sends on all that was drained. It returns false if nothing has happened lately.
  bool end_round();
  void stop();

  Spool& spool() { return spool_; }
  // The keeper is null if nothing is kept.
  Keeper* keeper() { return keeper_.get(); }
  Tally tally() const;

 private:
  void watch(const Fd& fd);
  void drain();

  const Settings& settings_;
  const Target& target_;
  const KernelSupport support_;
  const Origin::ClockPair clocks_;
  const std::unique_ptr<elf::File> vdso_ = elf::own_vdso();
  RingSet rings_;
  std::vector<Event> events_;
  EventSet open_events_;
  std::unique_ptr<WaitWatcher> waits_;  // only with --off-cpu
  std::unique_ptr<Keeper> keeper_;
  Spool spool_;
  Relay relay_;
  Fd epoll_;
  u64 preamble_size_ = 0;
};

}  // namespace perfpipe::recorder
