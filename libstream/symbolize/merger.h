#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "base/stable_vector.h"
#include "event/sink.h"
#include "symbolize/shared_tails.h"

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
  // For a sample that already has its count, and no details.
  void pass_by(Sample& sample);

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

  struct Line {
    u64 count;
    u64 period;
    StackEntry innermost;
    u32 context;
    u32 first_delta;  // in deltas_
    CpuMode mode;
    bool truncated;
  };

  u32 context_of(const Sample& sample);
  Line& line_of(const Sample& sample);
  void add_line(const Sample& sample, u32 context);
  void spill();

  Sink& next_;
  size_t capacity_;
  size_t size_ = 0;  // in bytes, without callers_
  std::vector<Context> contexts_;
  HashMap<i32, u32> latest_context_;  // by tid
  StringMap<u32> context_numbers_;
  HashMap<Fingerprint, u32, Fingerprint::Hash> line_numbers_;
  StableVector<Line> lines_;
  SharedTails<StackEntry> callers_;
  std::vector<u64> deltas_;
};

}  // namespace perfpipe::symbolize
