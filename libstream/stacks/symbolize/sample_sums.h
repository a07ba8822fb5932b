#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "base/stable_vector.h"
#include "event/sample.h"
#include "stacks/symbolize/shared_tails.h"

namespace perfpipe::symbolize {

// The count and period of each distinct event, task, state and stack.
class SampleSums {
 public:
  // False, with nothing added, if a sum would overflow.
  bool add(const Sample& sample);
  size_t size_in_bytes() const { return size_ + callers_.size_in_bytes(); }

  void for_each(const std::function<void(Sample&)>& visit) const;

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
    u64 count;
    u64 period;
    SiteEntry innermost;
    u32 context;
    u32 first_delta;  // in deltas_
    CpuMode mode;
    bool truncated;
    std::optional<WaitState> state;
  };

  u32 context_of(const Sample& sample);
  Sum& sum_of(const Sample& sample);

  size_t size_ = 0;  // in bytes, without callers_
  std::vector<Context> contexts_;
  HashMap<i32, u32> latest_context_;  // by tid
  StringMap<u32> context_numbers_;
  HashMap<Fingerprint, u32, Fingerprint::Hash> sum_numbers_;
  StableVector<Sum> sums_;
  SharedTails<SiteEntry> callers_;
  std::vector<u64> deltas_;
};

}  // namespace perfpipe::symbolize
