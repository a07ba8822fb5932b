#include "fold_request.h"

#include "base/error.h"

namespace perfpipe::cli {

using tables::SortKey;

FoldRequest::FoldRequest(Options& options) {
  options.option("-e,--event", "NAME", event_, "Add up this event (default: the first)");
  options.choice(
      "--weight", weighting_,
      {{"period", profile::Weighting::kPeriod}, {"samples", profile::Weighting::kSamples}},
      "Sum periods (default), or count samples");
  options.flag("--no-comm", no_comm_, "Leave out the thread's name");
  options.flag("--annotate", annotate_, "Mark kernel, inlined and JIT frames: _[k] _[i] _[j]");
  options.flag("--data", data_, "Put the type and member from ptype --json on top");
  add_selection_options(options);
  options.flag("--top", top_, "Print self and total shares instead of stacks");
  options.option(
      "-s,--sort", "comm|dso|sym|line", [this](const std::string& list) { sort_.emplace(list); },
      "Like --top, by these keys, with commas between");
  options.flag("--pprof", pprof_, "Write a gzipped profile.proto instead of stacks");
}

void FoldRequest::add_selection_options(Options& options) {
  const auto add_to = [](std::vector<profile::Pattern>& patterns) {
    return [&patterns](const std::string& expression) { patterns.emplace_back(expression); };
  };
  options.id_list("--pid", "PID,...", selection_.pids, "Keep only these processes");
  options.id_list("--tid", "TID,...", selection_.tids, "Keep only these threads");
  options.option(
      "-c,--comm,--comms", "NAME,...",
      [this](const std::string& list) { selection_.add_comms(list); },
      "Keep only threads of these names");
  options.option(
      "--time", "START,STOP", [this](const std::string& list) { selection_.add_times(list); },
      "Keep only this span, in seconds as pscript shows");
  options.option("--focus", "REGEX", add_to(selection_.focus),
                 "Keep only stacks with a matching name");
  options.option("--ignore", "REGEX", add_to(selection_.ignore),
                 "Drop stacks with a matching name");
}

FoldRequest::View FoldRequest::view() const {
  const bool is_table = top_ || sort_;
  if (is_table && pprof_) throw UsageError("choose a table (--top, --sort) or --pprof, not both");
  if (annotate_ && (is_table || pprof_)) {
    throw UsageError("--annotate marks folded stacks, not a table or a pprof profile");
  }
  if (no_comm_ && sort_keys().has(SortKey::kComm)) {
    throw UsageError("--no-comm leaves out what --sort comm needs");
  }
  if (data_ && sorts_by_dso_or_line()) {
    throw UsageError("the types that --data adds have no object or line to sort by");
  }
  if (is_table) return View::kTop;
  return pprof_ ? View::kPprof : View::kFolded;
}

profile::AggregatorOptions FoldRequest::aggregator_options() const {
  const bool by_comm = sort_keys().has(SortKey::kComm);
  return {
      .selection = selection_,
      .weighting = weighting_.value_or(profile::Weighting::kPeriod),
      .keep_comm = view() == View::kTop ? by_comm : !no_comm_,
      // Other tools' stacks may start with a function, so the first name is a comm only on request.
      .folded_has_comm = view() == View::kFolded || by_comm || no_comm_,
      .data = data_,
  };
}

bool FoldRequest::sorts_by_dso_or_line() const {
  return sort_keys().has(SortKey::kDso) || sort_keys().has(SortKey::kLine);
}

void FoldRequest::check_folded_input(const std::string& input) const {
  const auto refuse = [&](bool given, std::string_view option, std::string_view missing) {
    if (!given) return;
    throw UsageError("{} needs {}, which the folded stacks in {} lack; use it on psym's output",
                     option, missing, input);
  };
  refuse(!event_.empty(), "-e", "event names");
  refuse(weighting_.has_value(), "--weight", "both periods and counts");
  refuse(!selection_.pids.empty(), "--pid", "process ids");
  refuse(!selection_.tids.empty(), "--tid", "thread ids");
  refuse(!selection_.times.empty(), "--time", "times");
  refuse(annotate_, "--annotate", "the kinds of frames");
  refuse(data_, "--data", "types");
  refuse(sorts_by_dso_or_line(), "--sort", "objects or lines");
}

}  // namespace perfpipe::cli
