#pragma once

#include <string>
#include <vector>

#include "record/capture/event_set.h"
#include "record/capture/process_table.h"
#include "record/capture/spool.h"

namespace perfpipe::capture {

struct Tally {
  u64 samples = 0;
  u64 bytes = 0;
  u64 samples_lost = 0;     // to a full ring
  u64 samples_dropped = 0;  // to a full buffer
  u64 tracking_lost = 0;    // map and task records, to either
};

// Turns the rings' records into the stream's, and accounts for each that does not get there.
class Relay {
 public:
  struct Options {
    Sampling sampling;
    u64 buffer_size = 0;
    bool may_sample_twice = false;
    BuildId vdso;
  };

  Relay(const std::vector<Event>& events, ProcessTable& processes, Spool& spool, Options options);

  // Records must come in time order.
  void take(const RingRecord& record, EventSet::Source source);
  // Sends all that was taken on its way. False if there was nothing to send.
  bool end_round(u64 time);
  // `losses` are the kernel's totals, which include what it had no later record to announce with.
  void finish(u64 time, EventSet::Losses losses);

  const Tally& tally() const { return tally_; }

 private:
  void take_sample(const RingRecord& sample, EventSet::Source source);
  void take_loss(const RingRecord& record, EventSet::Source source);
  void take_other(const RingRecord& record, EventSet::Source source);
  void identify_vdso(size_t offset);
  bool is_duplicate(const RingRecord& sample, EventSet::Source source);
  bool has_room_for_tracking() const;
  void set_id(size_t offset, EventSet::Source source);
  void report_drops(u64 time);
  void send();

  const std::vector<Event>& events_;
  ProcessTable& processes_;
  Spool& spool_;
  Options options_;

  std::string batch_;
  perfdata::Writer writer_;
  int markers_owed_ = 0;
  Tally tally_;
  std::vector<u64> unreported_samples_;  // by event
  u64 unreported_records_ = 0;
  EventSet::Losses announced_;  // by the kernel
  // For each thread, event and CPU, the one descriptor whose samples count.
  HashMap<i32, HashMap<std::pair<u32, int>, u64>> chosen_ids_;
};

}  // namespace perfpipe::capture
