#include "record/stream/preamble.h"

#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include "base/clock.h"
#include "base/text.h"
#include "record/events/attributes.h"
#include "record/host/kernel_maps.h"

namespace perfpipe::recorder {
namespace {

// This stops at the first CPU: the kernel asks each for its speed as it goes.
std::string cpu_description() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    if (const auto name = field_of(line, "model name"); !name.empty()) return std::string(name);
  }
  return "unknown";
}

perfdata::Features features_of(const Sampling& sampling,
                               const std::vector<std::string>& command_line,
                               const Origin::ClockPair& clocks) {
  utsname host{};
  uname(&host);
  timespec resolution{};
  clock_getres(sampling.clock, &resolution);
  return {.hostname = host.nodename,
          .os_release = host.release,
          .arch = host.machine,
          .cpu_description = cpu_description(),
          .cpus_available = static_cast<u32>(sysconf(_SC_NPROCESSORS_CONF)),
          .cpus_online = static_cast<u32>(sysconf(_SC_NPROCESSORS_ONLN)),
          .memory_kib = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * (getpagesize() / 1024)),
          .command_line = command_line,
          .clocks = clocks,
          .clock_resolution = nanoseconds(resolution)};
}

}  // namespace

Origin::ClockPair read_clocks(clockid_t clock) {
  // Being descheduled between the two would skew every later comparison with a file's ctime.
  constexpr u64 kCloseEnough = 100'000;
  constexpr int kMostTries = 10;
  Origin::ClockPair clocks{.clockid = clock};
  for (int tries = 0; tries < kMostTries; ++tries) {
    clocks.recording = now(clock);
    clocks.wall = now(CLOCK_REALTIME);
    if (now(clock) - clocks.recording < kCloseEnough) break;
  }
  return clocks;
}

std::string make_preamble(const std::vector<Event>& events, const Sampling& sampling,
                          const std::vector<std::string>& command_line,
                          const Origin::ClockPair& clocks, const Tracefs& tracefs,
                          const KernelSupport& support) {
  std::vector<perfdata::EventDescription> descriptions;
  std::vector<std::string> tracepoints;
  for (const Event& event : events) {
    descriptions.push_back(event);
    descriptions.back().attr.read_format = kCounterTimes;  // older readers refuse lost counts
    if (!event.tracepoint.empty()) tracepoints.push_back(event.tracepoint);
  }
  // The tracker is no event of the user's, so its records pass as the first event's.
  add_tracking(descriptions.front().attr, sampling, support);

  std::string frames;
  perfdata::Writer writer(frames, common_sample_type(sampling));
  writer.header(descriptions, features_of(sampling, command_line, clocks));
  if (!tracepoints.empty()) writer.tracing_data(tracefs.describe(tracepoints));
  for (const Mapping& mapping : kernel_maps()) {
    writer.mmap2(mapping, PROT_READ | PROT_EXEC, MAP_PRIVATE,
                 {.tid = 0, .event_id = events.front().id});
  }
  writer.finished_init();
  return frames;
}

std::string make_closing(u64 start, u64 stop) {
  std::string frames;
  perfdata::Writer(frames, 0).sample_time(start, stop);
  return frames;
}

}  // namespace perfpipe::recorder
