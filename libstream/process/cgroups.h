#pragma once

#include "base/hash.h"
#include "event/record.h"
#include "event/sample.h"

namespace perfpipe::process {

// The unit is the outermost that is no slice, as systemd has it. Both are empty if there is none.
std::string_view unit_in(std::string_view cgroup_path);
std::string_view container_in(std::string_view cgroup_path);

// This holds the paths of a recording's cgroups. The kernel never says that one is removed, so when
// there are very many, those go that neither exist here nor have been sampled lately.
class Cgroups {
 public:
  static constexpr size_t kDefaultCapacity = 16384;

  explicit Cgroups(size_t capacity = kDefaultCapacity) : capacity_(capacity), sweep_at_(capacity) {}

  void note(const Cgroup& cgroup);
  // The names that the sample gets last until the next call of `note`.
  void name(Sample& sample);

 private:
  struct Entry {
    std::string path;
    std::string unit;
    std::string container;
    bool is_recent = true;
  };

  void sweep();

  size_t capacity_;
  size_t sweep_at_;
  HashMap<u64, Entry> entries_;
};

}  // namespace perfpipe::process
