#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "event/sample.h"
#include "stacks/symbolize/shared_tails.h"

namespace perfpipe::symbolize {

// The count and period of each distinct event, task, state and stack. A sample's stack is its
// sites or, before it has any, its `ip` and a call chain of at least two entries.
class SampleSums {
 public:
  // False, with nothing added, if a sum might overflow.
  bool add(const Sample& sample);
  size_t size_in_bytes() const { return size_ + callers_.size_in_bytes(); }

  void for_each(const std::function<void(Sample&)>& visit);
  // This changes a sample that has sites and no counters as `add` and `for_each` would.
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

  struct Sum {
    std::array<u64, 2> innermost;  // an ip and its site, or a chain's marker and first address
    Address ip;
    u64 first_time;  // 0 if there is none
    u32 context;
    u32 first_delta;  // in deltas_
    u32 callers;      // in callers_
    CpuMode mode;
    bool is_chain;
    bool exact_ip;
    bool truncated;
    std::optional<WaitState> state;
  };

  // A slot holds all that a repeated stack touches, so that costs one fetch from memory.
  struct Slot {
    u64 key = 0;
    u32 more_key = 0;
    u32 number = 0;  // of its sum, from 1; 0 if it is vacant
    u64 count = 0;
    u64 period = 0;
  };

  // A sample waits here until a few more have come, while its slot is being fetched.
  struct Pending {
    Slot slot;
    Sum sum;
    std::vector<u64> callers;  // It only grows.
    size_t caller_count;
  };

  u32 context_of(const Sample& sample);
  u32 find_or_add_context(const Sample& sample);
  Slot& slot_for(const Slot& wanted);
  // This adds the oldest pending sample, and returns the number of its sum.
  u32 settle();
  void restore(const Slot& slot, Sample& sample);

  size_t size_ = 0;  // in bytes, without callers_
  u64 total_count_ = 0;
  u64 total_period_ = 0;
  std::vector<Context> contexts_;
  HashMap<i32, u32> latest_context_;  // by tid
  StringMap<u32> context_numbers_;
  std::vector<Slot> slots_ = std::vector<Slot>(2);  // probed linearly; at most half are in use
  std::array<Pending, 4> pending_{};                // a ring
  size_t added_ = 0;
  size_t settled_ = 0;
  std::vector<Sum> sums_;
  SharedTails callers_;
  std::vector<u64> deltas_;

  // A sample that has been restored points into these.
  std::vector<Counter> counters_;
  std::vector<u64> chain_;
  std::vector<SiteEntry> sites_;
};

}  // namespace perfpipe::symbolize
