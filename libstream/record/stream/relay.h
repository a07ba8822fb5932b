#pragma once

#include <string>
#include <vector>

#include "record/capture/event_set.h"
#include "record/keep/keeper.h"
#include "record/keep/moved_text.h"
#include "record/stream/spool.h"

namespace perfpipe::recorder {

struct Tally {
  u64 samples = 0;
  u64 bytes = 0;
  u64 samples_lost = 0;     // to a full ring
  u64 samples_dropped = 0;  // to a full buffer
  u64 tracking_lost = 0;    // map and task records, to either
};

// This turns the rings' records into the stream's, and accounts for each that does not get there.
class Relay {
 public:
  struct Options {
    Sampling sampling;
    u64 buffer_size = 0;
    bool may_sample_twice = false;
    BuildId vdso;
  };

  // `keeper` may be null.
  Relay(const std::vector<Event>& events, Keeper* keeper, Spool& spool, Options options);

  // Records must come in time order.
  void take(const RawRecord& record, EventSet::Source source);
  // This sends all that was taken on its way. It returns false if there was nothing to send.
  bool end_round(u64 time);
  // `losses` are the kernel's totals, which include what it had no later record to announce with.
  void finish(u64 time, EventSet::Losses losses);

  const Tally& tally() const { return tally_; }

 private:
  void take_sample(const RawRecord& sample, EventSet::Source source);
  void take_switch(const RawRecord& record, EventSet::Source source);
  void take_loss(const RawRecord& record, EventSet::Source source);
  void take_other(const RawRecord& record, EventSet::Source source);
  void track(const RawRecord& raw);
  void identify_vdso(size_t offset);
  bool is_duplicate(const RawRecord& sample, EventSet::Source source);
  bool has_room_for_tracking() const;
  void set_id(size_t offset, EventSet::Source source);
  void restore_moved_text(u64 time);
  void report_drops(u64 time);
  void send();

  const std::vector<Event>& events_;
  Keeper* keeper_;
  Spool& spool_;
  Options options_;

  const perfdata::EventTable layout_ = common_layout(options_.sampling);
  process::Table processes_;
  MovedText moved_text_;
  std::string batch_;
  perfdata::Writer writer_;
  int markers_owed_ = 0;
  Tally tally_;
  std::vector<u64> unreported_samples_;  // by event
  u64 unreported_records_ = 0;
  EventSet::Losses announced_;  // by the kernel
  // For each thread, event and CPU, only the samples of this one descriptor count.
  HashMap<i32, HashMap<std::pair<u32, int>, u64>> chosen_ids_;
};

}  // namespace perfpipe::recorder
