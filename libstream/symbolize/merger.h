#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "event/sink.h"

namespace perfpipe::symbolize {

// Joins samples that have the same event, task and stack, like `uniq -c` without the sort. When its
// table is full it passes all on and starts afresh, so equal samples may come out more than once.
class Merger final : public Sink {
 public:
  static constexpr size_t kDefaultCapacity = size_t{12} << 20;

  explicit Merger(Sink& next, size_t capacity_in_bytes = kDefaultCapacity);

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  // All that equal samples share, other than the stack.
  struct Context {
    std::string event;
    std::string comm;
    i32 pid;
    i32 tid;
    std::vector<std::string> counter_events;

    bool describes(const Sample& sample) const;
  };

  struct Entry {
    u32 context;
    u32 first_frame;  // in frames_
    u32 frame_count;
    u32 first_delta;  // in deltas_
    u64 count;
    u64 period;
    CpuMode mode;
    bool truncated;
  };

  u32 context_of(const Sample& sample);
  bool holds(const Entry& entry, u32 context, const Sample& sample) const;
  size_t size_in_bytes() const;
  void spill();

  Sink& next_;
  size_t capacity_;
  std::vector<Context> contexts_;
  HashMap<i32, u32> latest_context_;  // by tid
  StringMap<u32> context_numbers_;
  std::vector<Entry> entries_;
  std::vector<StackEntry> frames_;
  std::vector<u64> deltas_;
  HashMap<u64, u32> by_hash_;
};

}  // namespace perfpipe::symbolize
