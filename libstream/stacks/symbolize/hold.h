#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "event/queue.h"
#include "stacks/symbolize/runtime_notes.h"
#include "stacks/track/machine.h"

namespace perfpipe::symbolize {

// The stage between Track and Unwind. A sample of generated code waits here until its runtime's
// lists are known to cover its time. Its thread's later events wait behind it, and no others do.
class Hold final : public Stage {
 public:
  // Past this, the oldest sample goes on with whatever names are certain by then.
  static constexpr size_t kMostBytes = size_t{128} << 20;

  Hold(track::Machine& machine, RuntimeNotes& notes, Sink& next)
      : Stage(next), machine_(machine), notes_(notes) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override;
  void on_end() override;

  bool holds_events_of(i32 tid) const { return by_thread_.contains(tid); }

 private:
  struct Held {
    std::variant<Record, OwnedSample> event;
    std::shared_ptr<track::Machine::Moment> moment = {};  // a sample's
    bool needs_lists = false;
    size_t size = 0;
    u64 number = 0;
  };

  enum class Refresh : u8 { kAll, kThoseBeingWritten };

  void hold(i32 tid, Held held);
  void release_settled(Refresh refresh);
  void release_first_of(i32 tid);
  void pass_on(Sample& sample, const jit::Life* life);
  // The result is null if the event waits only for those before it.
  jit::Lists* awaited_by(const Held& held);

  track::Machine& machine_;
  RuntimeNotes& notes_;
  jit::Progress progress_;

  std::unordered_map<i32, std::deque<Held>> by_thread_;
  std::map<u64, i32> threads_;  // by the number of their first held event
  size_t size_ = 0;
  u64 held_count_ = 0;
  u64 sample_count_ = 0;
};

}  // namespace perfpipe::symbolize
