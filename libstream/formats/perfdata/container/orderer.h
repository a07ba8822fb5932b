// Puts the kernel's records in time order.
//
// A recorder dumps one ring after another, and each dump is already in order. So nothing is sorted,
// copied or noted for each record: a stretch of input in which time does not fall is a run, and
// runs are merged where they lie. Ties keep the order of the input.
#pragma once

#include <array>
#include <deque>
#include <limits>
#include <vector>

#include "formats/perfdata/container/source.h"
#include "formats/perfdata/decode/decoder.h"

namespace perfpipe::perfdata {

class Orderer {
 public:
  static constexpr u64 kEndOfTime = std::numeric_limits<u64>::max();

  explicit Orderer(Decoder& decoder) : decoder_(decoder), events_(decoder.events()) {}

  // The source's current lease must keep the record in place.
  void add(const RawRecord& record, const Source& source, bool decompressed) {
    const std::optional<u64> time = events_.time_of(record);
    if (time && *time >= last_time_ && *time != kEndOfTime && open_run_ != nullptr &&
        open_run_->end == record.bytes.data() && open_run_->lease == source.lease()) {
      open_run_->end += record.bytes.size();
      last_time_ = *time;
    } else {
      add_outside_run(record, time, source, decompressed);
    }
  }

  // The next record starts a new run.
  void close_run();
  u64 runs_begun() const { return sequence_; }
  // Returns the time of the record last added.
  u64 last_time() const { return last_time_; }

  // Every ring has been dumped once more. The next dump of any ring can still hold records older
  // than some of this round's, but none older than the latest of the round before.
  void finish_round();
  // Passes on all records up to and including this time.
  void release(u64 limit);
  // Passes on records until one run is used up. Returns false if none is held.
  bool release_one_run();

  // Returns the memory that the runs take, not counting their records.
  u64 memory() const { return (heap_.size() + untimed_.size()) * (sizeof(Run) + sizeof(Head)); }

 private:
  struct Run {
    const char* next;
    const char* end;
    u64 offset;  // of `next`
    bool decompressed;
    std::endian order;
    const Source* source;
    Lease lease;
  };

  struct Head {
    u64 time;
    u64 sequence;
    Run* run;

    bool operator>(const Head& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };

  void add_outside_run(const RawRecord& record, std::optional<u64> time, const Source& source,
                       bool decompressed);
  Run* begin_run(const RawRecord& record, const Source& source, bool decompressed);
  void place_untimed(u64 time);
  void add_head(const Head& head);
  void replace_first(const Head& head);
  // Returns true if that used up the record's run.
  bool release_first();
  void end_first_run();
  // Passes nothing on if the file has been cut.
  void pass_on(const RawRecord& record, const Source& source);

  Decoder& decoder_;
  const EventTable& events_;
  std::vector<Head> heap_;  // the earliest is first
  std::vector<Run*> untimed_;
  std::deque<Run> runs_;
  std::vector<Run*> idle_runs_;
  Run* open_run_ = nullptr;
  u64 sequence_ = 0;
  u64 last_time_ = 0;
  u64 latest_time_ = 0;  // of closed runs
  u64 latest_of_previous_round_ = 0;
  alignas(u64) std::array<char, 2048> copy_{};
};

}  // namespace perfpipe::perfdata
