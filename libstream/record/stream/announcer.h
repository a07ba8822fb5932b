#pragma once

#include <optional>
#include <set>

#include "formats/perfdata/writer.h"
#include "record/events/layout.h"
#include "record/keep/keeper.h"
#include "record/keep/moved_text.h"
#include "record/stream/data_segments.h"

namespace perfpipe::recorder {

// This follows all tasks and their maps, and writes what the stream's reader must know of them.
class Announcer {
 public:
  struct Options {
    Sampling sampling;
    u64 event_id = 0;
    BuildId vdso;
    // A process is announced only as it is sampled. The kernel can confine samples to a cgroup, but
    // a process that enters one has mapped its code outside.
    bool is_on_demand = false;
    bool has_pieces = false;
  };

  // This appends to `frames`. `keeper` may be null.
  Announcer(std::string& frames, Keeper* keeper, Options options);

  // This takes a task or map record. Without `has_room`, it writes nothing.
  void take(const RawRecord& raw, bool has_room);
  // Call it before each record that shows the thread at work.
  void introduce(i32 pid, i32 tid, u64 time) {
    if (options_.is_on_demand && pid > 0) catch_up({pid, tid, time, options_.event_id});
  }
  // Call it at the end of each round.
  void restore_moved_text(u64 time, bool has_room);
  // This is for a reader that knows nothing yet.
  void start_over(u64 time);
  // This is for when records have been lost, and /proc is about to be read.
  void forget_all();

  const process::AddressSpace& code_of(i32 pid) { return *code_.process(pid).space; }
  std::set<i32> living_processes() const;

 private:
  // With `is_on_demand`, this is what the reader has heard of a process.
  struct Heard {
    u64 maps_until = 0;
    bool lacks_maps = true;
    HashSet<i32> threads;
  };

  void copy(const RawRecord& raw);
  void pass_on(const RawRecord& raw, const Record& record);
  void hold_back(const RawRecord& raw, const Record& record, bool is_heard_of);
  void catch_up(const perfdata::Trailer& thread);
  void write_thread(const perfdata::Trailer& thread);
  void write_maps(const perfdata::Trailer& thread, u64 since);
  void write_data_segments(const Mapping& code, const perfdata::Trailer& thread);
  void identify_vdso(size_t offset);
  Record decode(const RawRecord& raw) const;

  std::string& frames_;
  Keeper* keeper_;
  const Options options_;
  const perfdata::EventTable layout_ = common_layout(options_.sampling);
  perfdata::Writer writer_{frames_, common_sample_type(options_.sampling)};
  HashMap<i32, Heard> heard_;
  process::Table code_;
  std::optional<process::Table> data_;  // only where maps of data may have to be written later
  MovedText moved_text_;
  DataSegments data_segments_;
};

}  // namespace perfpipe::recorder
