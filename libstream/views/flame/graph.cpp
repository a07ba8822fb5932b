#include "views/flame/graph.h"

#include "base/error.h"
#include "profile/comparison.h"

namespace perfpipe::flame {
namespace {

profile::AggregatorOptions watched_by(TimelineBuilder& times, profile::AggregatorOptions options) {
  options.observer = [&times](const profile::Admitted& sample) { times.add(sample); };
  options.needs_start = true;
  return options;
}

}  // namespace

Graph::Graph(Frames& frames, const profile::Profile& after, const profile::Profile* before,
             TimelineBuilder& times, Options chosen, const Log& log)
    : options(std::move(chosen)),
      stacks(frames, after, before, options.reverse),
      timeline(times.take(after.parts, stacks)),
      labels(stacks),
      layout(stacks, labels, options.absolute),
      palette(stacks, labels),
      wording(stacks, after, before, options),
      heading(after, before, wording, options),
      functions(weigh_functions(stacks, labels)) {
  if (before == nullptr) return;
  knows_noise = mark_real_changes(functions, *before, after);
  if (const std::string warning = overlap_warning(stacks, functions); !warning.empty()) {
    log.say("{}", warning);
    heading.notes.push_back({"Beware: " + warning, true});
  }
}

GraphBuilder::GraphBuilder(const profile::AggregatorOptions& choice, bool keeps_times,
                           const Log& log)
    : log_(log),
      before_(choice, frames_, log),
      after_(keeps_times ? watched_by(times_, choice) : choice, frames_, log) {}

profile::Aggregator& GraphBuilder::before() {
  compares_ = true;
  return before_;
}

Graph GraphBuilder::take(std::string_view event, const Options& options) {
  if (compares_) {
    const profile::Profile before = before_.take_one(event);
    const profile::Profile after = after_.take_one(event);
    if (before.stacks.total().is_zero() || after.stacks.total().is_zero()) {
      throw Error("nothing to compare; {} has no stacks with any weight",
                  before.stacks.total().is_zero() ? "BEFORE" : "AFTER");
    }
    profile::check_comparable(before, after, options.absolute, log_);
    return {frames_, after, &before, times_, options, log_};
  }

  if (options.absolute) {
    throw UsageError("--absolute is for a comparison: pflame --absolute --diff BEFORE AFTER");
  }
  const profile::Profile profile = after_.take_one(event);
  if (profile.stacks.total().is_zero()) {
    throw Error("no stacks to draw{}",
                profile.filtered != 0 ? "" : "; make some with: pcap-rec -- COMMAND | psym");
  }
  return {frames_, profile, nullptr, times_, options, log_};
}

}  // namespace perfpipe::flame
