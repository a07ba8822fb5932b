#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <vector>

#include "record/host/system.h"

namespace perfpipe::recorder {

inline constexpr const char* kPmuFolder = "/sys/bus/event_source/devices";

// A PMU is a source of events, as sysfs describes it.
class Pmu {
 public:
  static std::vector<Pmu> all_in(const std::string& folder);

  const std::string& name() const { return name_; }
  u32 type() const { return type_; }
  // Its events can be opened on these CPUs, or on all if the list is empty.
  const CpuList& cpus() const { return cpus_; }
  // A hybrid CPU has a PMU for each kind of core, such as cpu_atom.
  bool is_core_type() const { return is_core_type_; }

  std::vector<std::string> event_names() const;
  // An event's name stands for terms such as "event=0xcd,umask=0x1".
  std::optional<std::string> terms_of(std::string_view event_name) const;

  // This puts a value in the bits that the PMU's format gives to `term`. It returns false if it has
  // no such term. This throws UsageError if the value does not fit.
  bool set(perf_event_attr& attr, std::string_view term, u64 value) const;

 private:
  std::string folder_;
  std::string name_;
  u32 type_ = 0;
  CpuList cpus_;
  bool is_core_type_ = false;
};

}  // namespace perfpipe::recorder
