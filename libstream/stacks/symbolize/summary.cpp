#include "stacks/symbolize/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "stacks/sites/why.h"

namespace perfpipe::symbolize {
namespace {

constexpr size_t kMostObjects = 4;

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

Counts counts_of(const Summary::Tallies& tallies) {
  Counts counts;
  for (const auto& [path, tally] : tallies.by_object) counts[path] = tally.samples;
  return counts;
}

std::string some_of(u64 count, u64 all) {
  return fmt::format("{} of {} samples ({})", count, all, share(count, all));
}

bool report_names(const Summary& summary, const Log& log) {
  const u64 unnamed = summary.with_unnamed.samples;
  if (unnamed > 0) log.say("{} have unnamed frames:", some_of(unnamed, summary.samples_written));
  for (const auto& [reason, tallies] : summary.unnamed) {
    log.say("  {} in {} ({}): {}", share(tallies.total.samples, summary.samples_written),
            list_objects(counts_of(tallies)), reason,
            advice_on_unnamed(reason, !summary.has_other_recorders));
  }
  if (summary.unverified.total.samples > 0) {
    log.say(
        "names in {} are unverified: the recording does not show that these are the files that "
        "ran{}",
        list_objects(counts_of(summary.unverified)),
        summary.has_other_recorders ? ", as one from pcap-rec would" : "");
  }
  return unnamed > 0;
}

// This reports either the gaps or the cuts, the most common first.
bool report_flaws(const Summary& summary, bool gaps, const Log& log) {
  std::vector<std::pair<u64, size_t>> causes;
  u64 total = 0;
  for (size_t cause = 0; cause < kCauseCount; ++cause) {
    const u64 count = sum(summary.flaws[cause]);
    if (count == 0 || leaves_gap(static_cast<Cause>(cause)) != gaps) continue;
    causes.emplace_back(count, cause);
    total += count;
  }
  if (total == 0) return false;
  log.say("{} {}:", some_of(total, summary.samples),
          gaps ? "may lack callers, and are marked with a gap" : "are cut, and marked truncated");
  std::ranges::sort(causes, std::greater());
  for (const auto& [count, cause] : causes) {
    const Counts& objects = summary.flaws[cause];
    const bool has_place = objects.size() > 1 || !objects.begin()->first.empty();
    log.say("  {}{}: {}", share(count, summary.samples),
            has_place ? " in " + list_objects(objects) : "", advice_on(static_cast<Cause>(cause)));
  }
  return true;
}

bool report_stacks(const Summary& summary, const Log& log) {
  if (summary.not_unwound > 0) {
    log.say("{} have call chains only: this architecture's stack copies cannot be unwound",
            some_of(summary.not_unwound, summary.samples));
  }
  const bool has_cuts = report_flaws(summary, false, log);
  return report_flaws(summary, true, log) || has_cuts;
}

bool report_losses(const Summary& summary, const Log& log) {
  const Losses& losses = summary.losses;
  if (losses.samples > 0) {
    log.say(
        "{} samples ({}) were lost while recording: use a larger -m or a lower -F, or record to "
        "a file{}",
        losses.samples, share(losses.samples, losses.samples + summary.samples),
        summary.has_other_recorders ? "; perf may count lost maps among them" : "");
  }
  if (losses.other_records > 0) {
    log.say("{} records of maps or tasks were lost while recording", losses.other_records);
  }
  if (losses.throttles > 0) {
    log.say(
        "the kernel throttled sampling {} times, so busy stretches count too little: use a lower "
        "rate",
        losses.throttles);
  }
  if (losses.uncounted_time > 0) {
    log.say("multiplexed events had no counter for {:.2f} of {:.2f} s: record fewer events at once",
            losses.uncounted_time / 1e9, losses.multiplexed_time / 1e9);
  }
  return losses.samples > 0 || losses.other_records > 0;
}

}  // namespace

Tally* Summary::tally_of(const Frame& frame, bool is_verified) {
  if (frame.doubtful) return &doubtful;
  if (!frame.sym.empty() && is_verified) return nullptr;
  if (frame.why == sites::why::kNoStack) return nullptr;  // There is no address to name.
  Tallies& tallies = frame.sym.empty() ? unnamed[std::string(frame.why)] : unverified;
  if (frame.sym.empty()) tallies.total.total = &with_unnamed;
  Tally& tally = tallies.by_object[frame.object->path];
  tally.total = &tallies.total;
  return &tally;
}

bool Summary::report(const Log& log) const {
  const bool lacks_names = report_names(*this, log) || doubtful.samples > 0;
  runtimes.report(samples, doubtful.samples, log);
  const bool lacks_frames = report_stacks(*this, log);
  return report_losses(*this, log) || lacks_names || lacks_frames;
}

}  // namespace perfpipe::symbolize
