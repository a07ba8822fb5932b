#include "views/datatype/timing.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include <algorithm>

namespace perfpipe::datatype {
namespace {

// Counted cycles interrupt the program as a timer does. Other counters that are not precise skid
// by an unknown distance.
EventKind kind_named(std::string_view event) {
  if (event.starts_with("mem:")) {
    const bool is_on_code = event.find(":x") != event.npos;
    return {is_on_code ? Timing::kNone : Timing::kWatchpoint, sizeof(u64)};
  }
  const std::string_view name = event.substr(0, event.find_first_of(":/"));
  if (name == "faults" || name == "page-faults" || name == "minor-faults" ||
      name == "major-faults") {
    return {Timing::kFault};
  }
  const bool is_timer = name == "cpu-clock" || name == "task-clock" || name == "cycles" ||
                        name == "cpu-cycles" || name == "ref-cycles" ||
                        event.find("/cycles") != event.npos;
  return {is_timer ? Timing::kTimer : Timing::kNone};
}

Timing timing_of_software(u64 config) {
  switch (config) {
    case PERF_COUNT_SW_CPU_CLOCK:
    case PERF_COUNT_SW_TASK_CLOCK: return Timing::kTimer;
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: return Timing::kFault;
    default: return Timing::kNone;
  }
}

EventKind kind_of(const EventAttr& attr) {
  switch (attr.pmu_type.value_or(PERF_TYPE_MAX)) {
    // Software events accept a precise_ip, which changes nothing.
    case PERF_TYPE_SOFTWARE: return {timing_of_software(attr.config)};
    case PERF_TYPE_TRACEPOINT: return {};
    case PERF_TYPE_BREAKPOINT:
      if ((attr.breakpoint_type & HW_BREAKPOINT_X) != 0) return {};
      return {Timing::kWatchpoint, static_cast<u32>(std::clamp<u64>(attr.breakpoint_size, 1, 8))};
    default: return attr.precise_ip > 0 ? EventKind{Timing::kOneLate} : kind_named(attr.event);
  }
}

}  // namespace

EventKind event_kind(const Sample& sample, const EventAttr* attr) {
  EventKind kind = attr != nullptr ? kind_of(*attr) : kind_named(sample.event);
  if (sample.exact_ip && kind.timing != Timing::kFault && kind.timing != Timing::kWatchpoint) {
    kind.timing = Timing::kPrecise;
  }
  return kind;
}

}  // namespace perfpipe::datatype
