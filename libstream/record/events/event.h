#pragma once

#include <linux/perf_event.h>

#include <string>

#include "formats/perfdata/writer.h"
#include "record/host/system.h"

namespace perfpipe::recorder {

inline constexpr unsigned kMostPrecise = 3;  // of attr.precise_ip

// Parsing fills in what to count; `configure` adds how to sample it.
struct Event : perfdata::EventDescription {
  CpuList cpus;                      // where its PMU exists; empty means everywhere
  std::string tracepoint;            // "system/name"
  bool names_its_modes = false;      // it has :u, :k or :h
  bool names_guest_or_host = false;  // it has :G or :H
  bool wants_most_precise = false;   // it has :P
  bool on_all_cpus = false;          // even those that the target leaves out

  bool follows_a_leader() const { return group_size == 0; }
};

}  // namespace perfpipe::recorder
