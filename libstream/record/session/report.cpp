#include "record/session/report.h"

#include <fcntl.h>

#include "base/text.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {
namespace {

// The result is like "nginx (812) and 7 more". A process chooses its own name.
std::string describe_processes(const std::vector<i32>& pids) {
  std::string name = TaskStat::of(pids.front()).value_or(TaskStat()).comm;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  const std::string first = fmt::format("{} ({})", name, pids.front());
  return pids.size() == 1 ? first : fmt::format("{} and {} more", first, pids.size() - 1);
}

}  // namespace

void report_missed_children(const std::vector<i32>& pids, const Log& log) {
  if (pids.empty()) return;
  log.say("children that exist already are not recorded: {}; add --children to take them",
          describe_processes(pids));
}

void report_unreadable_maps(const std::vector<i32>& pids, const Log& log) {
  std::vector<i32> closed;
  for (const i32 pid : pids) {
    const Fd maps(open(fmt::format("/proc/{}/maps", pid).c_str(), O_RDONLY | O_CLOEXEC));
    if (!maps && errno == EACCES) closed.push_back(pid);
  }
  if (closed.empty()) return;
  log.say(
      "may not read the maps of {}, so code that is loaded already gets no names; that takes "
      "CAP_SYS_PTRACE",
      describe_processes(closed));
}

void report_left_behind(const std::vector<i32>& pids, const Log& log) {
  if (pids.empty()) return;
  log.say(
      "the recording ended with the command, which left {} running; keep the command in the "
      "foreground, or use -p {} --children",
      describe_processes(pids), pids.front());
}

void report_tally(const Tally& tally, bool is_quiet, const Log& log) {
  if (tally.samples_lost != 0) {
    log.say("the rings overflowed: try a larger -m, a lower rate or a smaller stack copy");
  }
  if (tally.samples_dropped != 0) {
    log.say("the output was read too slowly: try -o FILE, or a larger --buffer-size");
  }
  if (tally.tracking_lost != 0) {
    log.say(
        "{} map or task records were lost, so user frames have no names until the maps were read "
        "again",
        tally.tracking_lost);
  }
  if (tally.data_maps_lost != 0) log.say("{} maps of data were lost", tally.data_maps_lost);
  if (tally.throttles != 0) {
    log.say(
        "the kernel throttled sampling {} times, so busy stretches count too little: lower "
        "the rate, or raise kernel.perf_event_max_sample_rate",
        tally.throttles);
  }
  for (const auto& [event, times] : tally.multiplexed) {
    log.say(
        "{} was multiplexed, and had a counter for only {:.2f} of {:.2f} s: record fewer events at "
        "once",
        event, times.running / 1e9, times.enabled / 1e9);
  }
  const u64 lost = tally.samples_lost + tally.samples_dropped;
  if (lost != 0 || !is_quiet) {
    log.say("{} samples, {} lost, {} bytes ({})", tally.samples, lost, tally.bytes,
            human_size(tally.bytes));
  }
}

}  // namespace perfpipe::recorder
