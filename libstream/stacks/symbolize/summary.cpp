#include "stacks/symbolize/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "stacks/sites/why.h"

namespace perfpipe::symbolize {
namespace {

namespace why = sites::why;

constexpr size_t kMostObjects = 4;

constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kNameAdvice = {{
    {why::kNoSymbols,
     "install debug symbols (pbuildid --missing lists the ids), set DEBUGINFOD_URLS or use "
     "--debug-dir"},
    {why::kBetweenSymbols, "no symbol covers them; --debug symbols shows the files used"},
    {why::kNoMap, "junk from a frame-pointer chain, or maps were lost; record with pcap-rec"},
    {"file-missing",
     "run pbuildid --collect DIR where it was recorded and use --debug-dir DIR, or use --symfs"},
    {"file-changed",
     "it is not the file that ran; use --debug-dir with that build, or record with pcap-rec, which "
     "keeps a copy"},
    {"file-unreadable", "--debug symbols shows why; use --debug-dir with a good copy"},
    {"other-host", "use --symfs with a copy of that host's files"},
    {"no-jit-map", "have the runtime write a perf map or jitdump, as node --perf-prof does"},
    {"not-in-jit-map", "have the runtime list all its code, from its start"},
    {"jit-ambiguous",
     "the address was reused; have the runtime write a jitdump, and record with -k monotonic"},
    {why::kNoKernelSymbols, "use --kallsyms or --vmlinux from the kernel that ran"},
    {why::kKernelHidden, "record and run as root, or use --kallsyms with a copy that root made"},
    {why::kGuest, "profile inside the guest"},
}};

// These are in the order of Cut.
constexpr std::array<std::string_view, 5> kCutAdvice = {
    "the stack copy ended; record with --call-graph dwarf,65528, or build with "
    "-fno-omit-frame-pointer",
    "code without unwind tables or frame pointers; supply its file (--debug unwind shows where), "
    "or build it with -fasynchronous-unwind-tables",
    "the kernel's chain ended early; record with --call-graph dwarf, or raise "
    "kernel.perf_event_max_stack",
    "record with --call-graph fp", "they were so in the input; run psym on the recording itself"};

std::string share(u64 part, u64 whole) {
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", percent);
}

using Counts = Summary::ByObject;

u64 sum(const Counts& counts) {
  u64 total = 0;
  for (const auto& entry : counts) total += entry.second;
  return total;
}

// Such as "libz.so.1, app and 2 more", the greatest first.
std::string list_objects(const Counts& counts) {
  std::vector<std::pair<std::string_view, u64>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string_view> paths;
  for (size_t i = 0; i < std::min(ranked.size(), kMostObjects); ++i) {
    paths.push_back(ranked[i].first.empty() ? "[unknown]" : ranked[i].first);
  }
  const size_t more = ranked.size() - paths.size();
  return fmt::format("{}{}", fmt::join(paths, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

bool report_names(const Summary& summary, const Log& log) {
  const u64 frames = summary.frames;
  u64 unnamed = 0;
  for (const auto& [reason, objects] : summary.unnamed) unnamed += sum(objects);
  if (unnamed > 0)
    log.say("{} of {} frames ({}) are unnamed:", unnamed, frames, share(unnamed, frames));
  for (const auto& [reason, objects] : summary.unnamed) {
    const auto* advice =
        std::ranges::find(kNameAdvice, reason, [](auto& row) { return row.first; });
    log.say("  {} in {} ({}): {}", share(sum(objects), frames), list_objects(objects), reason,
            advice == kNameAdvice.end() ? "see psym(1)" : advice->second);
  }
  if (!summary.unverified.empty()) {
    log.say(
        "names in {} are unverified: the recording does not show that these are the files that "
        "ran, as one from pcap-rec would",
        list_objects(summary.unverified));
  }
  return unnamed > 0;
}

bool report_stacks(const Summary& summary, const Log& log) {
  const auto some = [&](u64 count) {
    return fmt::format("{} of {} stacks ({})", count, summary.samples,
                       share(count, summary.samples));
  };
  if (summary.not_unwound > 0) {
    log.say("{} are call chains only: this architecture's stack copies cannot be unwound",
            some(summary.not_unwound));
  }
  bool any_cut = false;
  for (size_t cause = 0; cause < summary.cut.size(); ++cause) {
    if (summary.cut[cause] == 0) continue;
    log.say("{} are cut, and marked truncated: {}", some(summary.cut[cause]), kCutAdvice[cause]);
    any_cut = true;
  }
  const Counts& broken = summary.chains_broken;
  if (!broken.empty()) {
    log.say(
        "{} may lack callers: their frame-pointer chains pass through code that keeps none, in "
        "{}; record with --call-graph dwarf, or build with -fno-omit-frame-pointer",
        some(sum(broken)), list_objects(broken));
  }
  return any_cut || !broken.empty();
}

}  // namespace

bool Summary::report(const Log& log) const {
  const bool lacks_names = report_names(*this, log);
  const bool lacks_frames = report_stacks(*this, log);
  if (lost > 0) {
    log.say(
        "{} samples ({}) were lost while recording: use a larger -m or a lower -F, or record to "
        "a file",
        lost, share(lost, lost + samples));
  }
  return lacks_names || lacks_frames || lost > 0;
}

}  // namespace perfpipe::symbolize
