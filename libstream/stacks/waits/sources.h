#pragma once

#include <string>
#include <vector>

#include "event/record.h"
#include "stacks/waits/spans.h"

namespace perfpipe::waits {

// What a recording's events tell of waiting and of running, as its attrs show.
struct Sources {
  // Samples of this event are taken at even steps of a thread's time on a CPU.
  struct Clock {
    std::string event;
    u64 step = kMillisecond;
    bool counts_time = false;  // rather than cycles
    bool sees_kernel = false;
  };

  std::optional<Clock> clock;
  std::vector<std::string> switch_events;  // these sample a thread as it leaves a CPU
  bool has_switches = false;
  bool has_wait_stacks = false;  // from pcap-rec --off-cpu
  bool has_perf_waits = false;   // from perf record --off-cpu
  bool has_been_paired = false;  // by an earlier psym

  void note(const Record& attr);

  bool samples_switches() const { return !switch_events.empty(); }
  bool can_pair_switches() const {
    return has_switches && (has_wait_stacks || samples_switches()) && !has_perf_waits &&
           !has_been_paired;
  }
  bool has_waits() const { return can_pair_switches() || (has_perf_waits && !has_been_paired); }
  // Whether time on a CPU is measured by the switches. If not, another recorder's samples of a
  // clock keep the weights that it gave them.
  bool measures_runs() const {
    return can_pair_switches() && (has_wait_stacks || !clock || !clock->counts_time);
  }
  // The event of the samples that stand for time on a CPU.
  std::string_view time_event() const {
    return clock && clock->counts_time ? std::string_view(clock->event) : "cpu-clock";
  }
};

}  // namespace perfpipe::waits
