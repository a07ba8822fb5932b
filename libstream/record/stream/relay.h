#pragma once

#include <array>
#include <string>
#include <vector>

#include "record/capture/event_set.h"
#include "record/stream/announcer.h"
#include "record/stream/cgroup_names.h"
#include "record/stream/kernel_code.h"
#include "record/stream/spool.h"

namespace perfpipe::recorder {

struct Tally {
  u64 samples = 0;
  u64 bytes = 0;
  u64 samples_lost = 0;     // to a full ring
  u64 samples_dropped = 0;  // to a full buffer
  u64 tracking_lost = 0;    // records of tasks and their code, to either
  u64 data_maps_lost = 0;
  u64 throttles = 0;
  std::vector<std::pair<std::string, CounterTimes>> multiplexed;  // by event
};

// This turns the rings' records into the stream's, and accounts for each that does not get there.
class Relay {
 public:
  struct Options {
    Announcer::Options announcing;
    u64 buffer_size = 0;
    bool may_sample_twice = false;
  };

  // `keeper` may be null.
  Relay(const std::vector<Event>& events, Keeper* keeper, Spool& spool, const Options& options);

  // Records must come in time order.
  void take(const RawRecord& record, EventSet::Source source);
  // The kernel's total includes what it has had no later record to report with. This returns how
  // many losses from such rings are news since the last call.
  u64 note_total_lost(RingSet::Kind kind, u64 total);
  void note_times(u32 event, const CounterTimes& times, u64 time);

  // From the first of these to the second, a reader trusts no map. All maps must come in between.
  void begin_doubt(u64 count, u64 time);
  void end_doubt(u64 time);
  Announcer& announcer() { return announcer_; }

  // This sends all that was taken on its way. It returns false if there was nothing to send.
  bool end_round(u64 time);
  // A piece of the stream tells all that its samples need, whatever earlier pieces have told.
  void end_piece(u64 time);
  void begin_piece(u64 time);

  const Tally& tally() const { return tally_; }

 private:
  // The kernel gives losses both in records and as totals, and either may be ahead.
  struct RingLosses {
    u64 in_records = 0;
    u64 known = 0;
    u64 returned = 0;  // by note_total_lost
  };

  void take_sample(const RawRecord& sample, EventSet::Source source);
  void take_switch(const RawRecord& record, EventSet::Source source);
  void take_loss(const RawRecord& record, EventSet::Source source);
  void take_task_or_map(const RawRecord& record);
  void take_other(const RawRecord& record, EventSet::Source source);
  void learn_of_losses(RingSet::Kind kind, u64 total);
  bool is_duplicate(const RawRecord& sample, EventSet::Source source);
  bool has_room_for_samples() const;
  bool has_room_for_tracking() const;
  void set_id(size_t offset, EventSet::Source source);
  void report_drops(u64 time);
  void send();

  const std::vector<Event>& events_;
  Spool& spool_;
  Options options_;

  std::string batch_;
  perfdata::Writer writer_;
  Announcer announcer_;
  KernelCode kernel_code_;
  CgroupNames cgroup_names_;
  int markers_owed_ = 0;
  bool is_in_doubt_ = false;

  Tally tally_;
  std::array<RingLosses, 3> ring_losses_;  // by RingSet::Kind
  std::vector<u64> unreported_samples_;    // by event
  u64 unreported_records_ = 0;             // from the rings of samples
  u64 unreported_tracking_ = 0;            // for which the buffer had no room
  u64 unreported_data_maps_ = 0;
  // For each thread, event and CPU, only the samples of this one descriptor count.
  HashMap<i32, HashMap<std::pair<u32, int>, u64>> chosen_ids_;
};

}  // namespace perfpipe::recorder
