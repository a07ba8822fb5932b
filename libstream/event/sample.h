#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "event/cpu_mode.h"
#include "event/frame.h"
#include "event/registers.h"
#include "event/value.h"
#include "event/window.h"

namespace perfpipe {

// One member of a read group (PERF_SAMPLE_READ), as of a sample.
struct Counter {
  std::string_view event;
  u64 delta = 0;             // since this counter's previous sample
  std::optional<u64> value;  // absent once samples are merged
  std::optional<u64> id;
  std::optional<u64> lost;
};

// Why a thread was not on a CPU.
enum class WaitState : u8 { kBlocked, kRunnable };

std::string_view name_of(WaitState state);
WaitState wait_state_named(std::string_view name);

// psym gives this event to the samples that stand for waits. Their periods are nanoseconds.
inline constexpr std::string_view kOffCpuEvent = "off-cpu";

// The one hot type. Its views borrow from the reader and last for one call of Sink::on_sample;
// only the frames last longer. Readers reuse one Sample, so nothing is allocated for each.
struct Sample {
  std::string_view event;
  i32 pid = -1;
  i32 tid = -1;
  std::optional<u64> time;
  std::optional<u32> cpu;
  u64 period = 1;
  CpuMode mode = CpuMode::kUnknown;
  std::optional<Address> ip;
  bool exact_ip = false;
  std::optional<Address> addr;
  std::optional<u64> cgroup;          // its id
  std::span<const Counter> counters;  // `read` in NDJSON
  Registers regs;                     // the user's

  // Before psym.
  std::optional<std::span<const u64>> callchain;  // with context markers
  std::optional<Bytes> user_stack;                // the valid bytes, from the stack pointer up

  // Inside psym, between unwinding and naming.
  std::span<const SiteEntry> sites;  // innermost first

  // After psym.
  std::optional<std::string_view> comm;
  std::string_view cgroup_path;
  std::string_view unit;              // systemd's
  std::string_view container;         // its id
  std::span<const StackEntry> stack;  // innermost first; never empty after psym
  bool truncated = false;
  std::optional<WaitState> state;  // present for a wait, which lasts from `time` for `period`
  std::optional<u64> count;        // present once samples are merged
  std::optional<Window> window;    // if they are merged by window, which starts at `time`

  // All other fields, known or not: branch stacks, data sources, tracepoint payloads.
  Fields details;

  // Only a single wait lasts. A sum of them has no place in time but its window.
  u64 duration() const { return state && !window ? period : 0; }

  // Registers and stack copies can hold any of a program's secrets.
  bool holds_process_memory() const {
    return user_stack || !regs.empty() || (!details.empty() && !details["regs_intr"].is_null());
  }

  // Back to the defaults, keeping allocated memory.
  void reset();
};

}  // namespace perfpipe
