// `pcap-rec --off-cpu` adds samples of these events, and psym uses them up.
#pragma once

#include <string_view>

namespace perfpipe {

// The stack of a thread that is off the CPU at `time`. The period is how long ago, in nanoseconds,
// the recorder last looked for such threads.
inline constexpr std::string_view kWaitStackEvent = "wait-stack";

// The period is how many nanoseconds the thread has spent on run queues since its previous sample.
// A period of 0 says only that the thread is being recorded at `time`.
inline constexpr std::string_view kRunDelayEvent = "run-delay";

// The stack of a thread that is leaving its CPU. The kernel takes these, for some of the switches.
inline constexpr std::string_view kSwitchStackEvent = "switch-stack";

inline bool is_recorders_wait_event(std::string_view event) {
  return event == kWaitStackEvent || event == kRunDelayEvent || event == kSwitchStackEvent;
}

// This one is perf's own. Each sample is a wait, or the sum of several, with its stack.
inline constexpr std::string_view kPerfOffCpuEvent = "offcpu-time";

}  // namespace perfpipe
