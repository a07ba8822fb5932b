#include "fold_request.h"

#include "base/error.h"

namespace perfpipe::cli {

using tables::SortKey;

FoldRequest::FoldRequest(Options& options) : samples_(options) {
  samples_.add_stack_options(options);
  options.flag("--annotate", annotate_, "Mark kernel, inlined and JIT frames: _[k] _[i] _[j]");
  options.flag("--top", top_, "Print self and total shares instead of stacks");
  options.option(
      "-s,--sort", "comm|dso|sym|line", [this](const std::string& list) { sort_.emplace(list); },
      "Like --top, by these keys, with commas between");
  options.flag("--pprof", pprof_, "Write a gzipped profile.proto instead of stacks");
}

FoldRequest::View FoldRequest::view() const {
  const bool is_table = top_ || sort_;
  if (is_table && pprof_) throw UsageError("choose a table (--top, --sort) or --pprof, not both");
  if (annotate_ && (is_table || pprof_)) {
    throw UsageError("--annotate marks folded stacks, not a table or a pprof profile");
  }
  if (!samples_.aggregator_options().keep_comm && sort_keys().has(SortKey::kComm)) {
    throw UsageError("--no-comm leaves out what --sort comm needs");
  }
  if (samples_.aggregator_options().data && sorts_by_dso_or_line()) {
    throw UsageError("the types that --data adds have no object or line to sort by");
  }
  if (is_table) return View::kTop;
  return pprof_ ? View::kPprof : View::kFolded;
}

profile::AggregatorOptions FoldRequest::aggregator_options() const {
  const bool by_comm = sort_keys().has(SortKey::kComm);
  profile::AggregatorOptions options = samples_.aggregator_options();
  // Other tools' stacks may start with a function, so the first name is a comm only on request.
  options.folded_has_comm = view() == View::kFolded || by_comm || !options.keep_comm;
  if (view() == View::kTop) options.keep_comm = by_comm;
  options.keep_task = view() == View::kPprof;
  return options;
}

bool FoldRequest::sorts_by_dso_or_line() const {
  return sort_keys().has(SortKey::kDso) || sort_keys().has(SortKey::kLine);
}

const SampleOptions& FoldRequest::samples() {
  if (annotate_) samples_.refuse_folded_input("--annotate", "the kinds of frames");
  if (sorts_by_dso_or_line()) samples_.refuse_folded_input("--sort", "objects or lines");
  return samples_;
}

}  // namespace perfpipe::cli
