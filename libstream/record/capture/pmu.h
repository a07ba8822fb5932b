#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <vector>

#include "record/capture/system.h"

namespace perfpipe::capture {

inline constexpr const char* kPmuFolder = "/sys/bus/event_source/devices";

// A source of events, as sysfs describes it.
class Pmu {
 public:
  static std::vector<Pmu> all_in(const std::string& folder);

  const std::string& name() const { return name_; }
  u32 type() const { return type_; }
  // Where its events can be opened; empty means on every CPU.
  const CpuList& cpus() const { return cpus_; }
  // Whether it is the PMU of one kind of core, such as cpu_atom.
  bool is_core_type() const { return is_core_type_; }

  std::vector<std::string> event_names() const;
  // What one of those stands for, such as "event=0xcd,umask=0x1".
  std::optional<std::string> terms_of(std::string_view event_name) const;

  // Puts a value in the bits that the PMU's format gives to `term`. False if it has no such term.
  // Throws UsageError if the value does not fit.
  bool set(perf_event_attr& attr, std::string_view term, u64 value) const;

 private:
  std::string folder_;
  std::string name_;
  u32 type_ = 0;
  CpuList cpus_;
  bool is_core_type_ = false;
};

}  // namespace perfpipe::capture
