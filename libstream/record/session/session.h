#pragma once

#include <memory>

#include "code/elf/vdso.h"
#include "record/events/event_parser.h"
#include "record/session/plan.h"
#include "record/stream/relay.h"
#include "record/waits/wait_watcher.h"

namespace perfpipe::recorder {

// A session wires the events, rings, relay and spool together, with the keeper beside them.
class Session {
 public:
  // This opens everything and writes the preamble. `command` is the process that waits to call
  // exec.
  Session(const Settings& settings, std::vector<Event> events, const Tracefs& tracefs,
          Target& target, i32 command, Destination& destination, const Log& log);

  // A wait ends early when `interrupt` is readable.
  void start_tracking(const Fd& interrupt);
  void start_sampling();
  // This drains the rings once one has filled to its mark or the time is up.
  void wait_and_drain(std::chrono::nanoseconds timeout);
  // This sends on all that was drained. It returns false if nothing has happened lately.
  bool end_round();
  // This ends one piece of the stream where the rings were last drained, and begins the next.
  void switch_output();
  // The size leaves out what the piece had to repeat.
  u64 size_of_piece() const { return relay_.tally().bytes - piece_.first_byte; }
  void stop();

  Spool& spool() { return spool_; }
  // The keeper is null if nothing is kept.
  Keeper* keeper() { return keeper_.get(); }
  Tally tally() const;

 private:
  // After a loss of map records, each drain that meets no further loss leads to the next state.
  enum class Maps : u8 {
    kLost,
    kSettling,  // the rings may still hold records from before the last that was lost
    kRead,      // from /proc, and the rings hold what changed meanwhile
    kKnown,
  };
  struct Piece {
    u64 start_time = 0;
    u64 first_byte = 0;
  };

  void watch(const Fd& fd);
  void drain();
  void drain_once();
  void take(const RawRecord& record);
  void note_overflow(RingSet::Kind kind, u64 time);
  void doubt_maps(u64 lost_count, u64 time);
  void read_processes(const std::vector<i32>& pids, u64 time);
  void end_piece(u64 time);

  const Settings& settings_;
  Target& target_;
  const KernelSupport support_;
  const Origin::ClockPair clocks_;
  const std::unique_ptr<elf::File> vdso_ = elf::own_vdso();
  const DescriptorPlan descriptors_;
  RingSet rings_;
  std::vector<Event> events_;
  EventSet open_events_;
  std::unique_ptr<WaitWatcher> waits_;  // only with --off-cpu
  std::unique_ptr<Keeper> keeper_;
  Spool spool_;
  Relay relay_;
  Fd epoll_;
  std::string preamble_;
  u64 framing_size_ = 0;  // of all preambles and closing frames
  Piece piece_{clocks_.recording};
  Maps maps_ = Maps::kKnown;
  u64 drained_until_ = clocks_.recording;
  std::optional<u64> sampling_since_;
  int rounds_to_enable_again_ = 0;
  // The kernel starts a command's events in its exec, before it has a name or any code.
  bool awaits_command_code_ = settings_.scope.is_command();
};

}  // namespace perfpipe::recorder
