#include "record/events/event_list.h"

#include "base/error.h"
#include "record/events/generic_events.h"
#include "record/events/kernel.h"

namespace perfpipe::recorder {

void list_events(const EventSources& sources, io::Output& output, const Log& log) {
  const auto print = [&](std::string_view name, std::string_view kind) {
    output.print("{:<50} {}\n", name, kind);
  };
  for (const GenericEvent& event : generic_events()) {
    if (event.type == PERF_TYPE_SOFTWARE) {
      print(event.name, "software");
    } else if (is_supported(parse_events(event.name, sources))) {
      print(event.name, event.type == PERF_TYPE_HARDWARE ? "hardware" : "cache");
    }
  }
  for (const Pmu& pmu : sources.pmus) {
    if (pmu.type() == PERF_TYPE_RAW) print("rNNN", "raw");
    if (pmu.type() == PERF_TYPE_BREAKPOINT) print("mem:ADDRESS[/LENGTH][:rwx]", "breakpoint");
    for (const std::string& name : pmu.event_names()) {
      print(fmt::format("{}/{}/", pmu.name(), name), "pmu");
    }
  }
  std::vector<std::string> tracepoints;
  try {
    tracepoints = sources.tracefs.find("*", "*");
  } catch (const Error& error) {
    log.say("{}", error.what());
  }
  for (std::string& name : tracepoints) {
    name[name.find('/')] = ':';
    print(name, "tracepoint");
  }
}

}  // namespace perfpipe::recorder
