#include "stacks/waits/sources.h"

#include <linux/perf_event.h>

#include "event/sample.h"
#include "event/wait_events.h"

namespace perfpipe::waits {
namespace {

bool is_software(const EventAttr& attr, u64 config) {
  return attr.pmu_type == PERF_TYPE_SOFTWARE && attr.config == config;
}

std::optional<Sources::Clock> clock_of(const EventAttr& attr, const Fields& fields) {
  const bool counts_time =
      is_software(attr, PERF_COUNT_SW_CPU_CLOCK) || is_software(attr, PERF_COUNT_SW_TASK_CLOCK);
  const bool counts_cycles = attr.pmu_type == PERF_TYPE_HARDWARE &&
                             static_cast<u32>(attr.config) == PERF_COUNT_HW_CPU_CYCLES;
  const u64 frequency = fields["freq"].to_u64().value_or(0);
  if (!counts_time && !(counts_cycles && frequency != 0)) return std::nullopt;
  const u64 step = frequency != 0 ? kSecond / frequency : fields["period"].to_u64().value_or(0);
  return Sources::Clock{attr.event, step, counts_time, !fields["exclude_kernel"].is_true()};
}

}  // namespace

void Sources::note(const Record& record) {
  const EventAttr& attr = *record.as<EventAttr>();
  has_switches |= attr.has_switches;
  has_wait_stacks |= attr.event == kWaitStackEvent;
  has_perf_waits |= attr.event == kPerfOffCpuEvent;
  has_been_paired |= attr.event == kOffCpuEvent;
  if (is_software(attr, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
      attr.event.starts_with("sched:sched_switch")) {
    switch_events.push_back(attr.event);
  }
  const std::optional<Clock> offered = clock_of(attr, record.fields());
  if (offered && (!clock || (offered->counts_time && !clock->counts_time))) clock = offered;
}

}  // namespace perfpipe::waits
