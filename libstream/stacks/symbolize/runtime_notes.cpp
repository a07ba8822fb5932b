#include "stacks/symbolize/runtime_notes.h"

#include "runtimes/environment.h"

namespace perfpipe::symbolize {
namespace {

std::string fix_for(const runtimes::Runtime& runtime) {
  const std::string agent = runtimes::find_agent();
  return "record with pcap-rec --jit; to attach, use " +
         runtimes::with_paths(runtime.start_it_with, agent.empty() ? "AGENT" : agent, "");
}

}  // namespace

void RuntimeNotes::report(u64 all_samples, u64 doubtful_samples, const Log& log) const {
  std::string fix = "record with pcap-rec, which copies lists as they are written";
  for (const auto& [runtime, seen] : runtimes) {
    if (runtime->perf_map == runtimes::Writing::kSnapshot) fix = fix_for(*runtime);
    // A script that a build happens to run is not worth a line.
    if (seen.has_list || seen.samples * 100 < all_samples) continue;
    log.say("{} of {} samples are in {}, which did not list its code: {}", seen.samples,
            all_samples, runtime->name, fix_for(*runtime));
  }
  if (doubtful_samples == 0) return;
  log.say("{} of {} samples have doubtful names, marked ?, from a perf map of another moment: {}",
          doubtful_samples, all_samples, fix);
}

}  // namespace perfpipe::symbolize
