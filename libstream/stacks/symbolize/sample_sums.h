#pragma once

#include <string>
#include <vector>

#include "event/sink.h"
#include "stacks/symbolize/sum_table.h"

namespace perfpipe::symbolize {

// The count and period of each distinct event, task, state and stack. Either all stacks are sites,
// or all are an `ip` and a call chain of at least two entries.
class SampleSums {
 public:
  // False, with nothing added, if a sum might overflow.
  bool add(const Sample& sample);
  // The last few samples may count as distinct though they are not.
  size_t size() const { return table_.size() + batch_.entries.size(); }
  size_t size_in_bytes() const { return size_ + table_.size_in_bytes() + batch_.size_in_bytes(); }
  // This passes on all sums, and starts afresh.
  void drain(Sink& sink);

  // This changes a sample that has sites and no counters as `add` and `drain` would.
  static void make_sum_of_itself(Sample& sample);

 private:
  // All that equal samples share, other than the stack.
  struct Context {
    std::string event;
    std::string comm;
    i32 pid;
    i32 tid;
    std::optional<u64> cgroup;
    std::string cgroup_path;
    std::string unit;
    std::string container;
    std::vector<std::string> counter_events = {};

    bool describes(const Sample& sample) const;
  };

  u32 context_of(const Sample& sample);
  u32 find_or_add_context(const Sample& sample);
  void restore(const SumTable::Entry& sum, SumTable::Words key, SumTable::Words deltas,
               Sample& sample);

  bool holds_chains_ = false;
  size_t size_ = 0;  // in bytes, of the contexts
  u64 total_count_ = 0;
  u64 total_period_ = 0;
  std::vector<Context> contexts_;
  std::vector<u32> latest_context_;  // by the low bits of the tid
  StringMap<u32> context_numbers_;
  SumTable::Batch batch_;
  SumTable table_;

  // A sample that has been restored points into these.
  std::vector<Counter> counters_;
  std::vector<SiteEntry> sites_;
};

}  // namespace perfpipe::symbolize
