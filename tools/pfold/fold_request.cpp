#include "fold_request.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::cli {
namespace {

using Direction = tables::CallTree::Direction;

double percent_given(std::string_view option, std::string_view text) {
  const auto percent = profile::Weight::parse(text.substr(0, text.size() - text.ends_with('%')));
  if (!percent || percent->to_double() > 100) {
    throw UsageError("{} takes a percentage from 0 to 100, such as 5%, not '{}'", option, text);
  }
  return percent->to_double();
}

u64 duration_given(std::string_view option, std::string_view text) {
  const u64 duration = profile::parse_duration(text).value_or(0);
  if (duration == 0)
    throw UsageError("{} takes a time such as 100ms or 2s, not '{}'", option, text);
  return duration;
}

}  // namespace

FoldRequest::FoldRequest(Options& options) {
  add_views(options);
  add_table_options(options);
  options.heading("Samples and stacks");
  samples_.emplace(options);
  samples_->add_stack_options(options);
  options.flag("--annotate", annotate, "Mark kernel, inlined and JIT frames: _[k] _[i] _[j]");
  add_habits_from_perf(options);
}

void FoldRequest::choose(View view, std::string_view option) {
  if (!view_option_.empty() && (view_option_ != option || view == View::kTree)) {
    throw UsageError("choose one view, not both {} and {}", view_option_, option);
  }
  view_ = view;
  view_option_ = option;
}

void FoldRequest::add_views(Options& options) {
  const auto tree_of = [this](std::string_view option, Direction direction) {
    return [this, option, direction](const std::string& name) {
      choose(View::kTree, option);
      tree = {direction, profile::Pattern(name)};
    };
  };
  const auto timed = [this](std::string_view option, View view) {
    return [this, option, view](const std::string& text) {
      choose(view, option);
      length = duration_given(option, text);
    };
  };
  options.heading("Views (default: folded stacks)");
  options.flag(
      "--top", [this] { table_option_ = "--top"; }, "Where did the time go?");
  options.option("--callers", "NAME", tree_of("--callers", Direction::kToCallers),
                 "Who calls this function?");
  options.option("--callees", "NAME", tree_of("--callees", Direction::kToCallees),
                 "What does it call?");
  options.flag(
      "--tree", [this] { choose(View::kTree, "--tree"); },
      "How does the time divide, from the roots down?");
  options.flag(
      "--diff", [this] { choose(View::kDiff, "--diff"); },
      "What changed between two inputs, BEFORE and AFTER?");
  options.option("--interval", "TIME", timed("--interval", View::kIntervals),
                 "What ran when? A line for each 100ms, say");
  options.option("--every", "TIME", timed("--every", View::kLive),
                 "What runs now? A new table each 2s, say");
  options.flag(
      "--pprof", [this] { choose(View::kPprof, "--pprof"); }, "Write a gzipped profile.proto");
}

void FoldRequest::add_table_options(Options& options) {
  const auto option = [&](std::string_view names, const std::string& metavar,
                          const Options::Handler& handler, const std::string& help) {
    options.option(
        std::string(names), metavar,
        [this, names, handler](const std::string& text) {
          table_option_ = names.substr(names.find("--"));
          handler(text);
        },
        help);
  };
  const auto set_rows = [this](const std::string& text) {
    const std::optional<size_t> rows = parse_number<size_t>(text);
    if (rows.value_or(0) == 0)
      throw UsageError("--limit takes a whole number from 1 up, not '{}'", text);
    table.limits.rows = rows;
  };
  options.heading("Tables");
  option(
      "-s,--sort", fmt::to_string(fmt::join(tables::SortKeys::known_names(), "|")),
      [this](const std::string& list) { keys = tables::SortKeys(list); },
      "Make rows of these keys, with commas between");
  option("--limit", "N", set_rows, "Show at most N rows");
  option(
      "--percent-limit", "PERCENT",
      [this](const std::string& text) {
        table.limits.percent = percent_given("--percent-limit", text);
      },
      "Leave out smaller rows; 0 shows all");
  options.flag(
      "--children",
      [this] {
        table_option_ = "--children";
        table.ranking = tables::Ranking::kTotal;
      },
      "Rank and compare by Total instead of Self");
  options.flag(
      "--json",
      [this] {
        table_option_ = "--json";
        json = true;
      },
      "Write each row as a line of JSON");
  options.flag("--absolute", diff.absolute, "With --diff, compare weights instead of shares");
  options.option(
      "--fail-above", "PERCENT",
      [this](const std::string& text) { diff.fail_above = percent_given("--fail-above", text); },
      "With --diff, exit 4 if a share grew by more points");
}

void FoldRequest::add_habits_from_perf(Options& options) {
  options.flag(
      "--stdio", [this] { table_option_ = "--stdio"; }, "");
  options.flag(
      "-n,--show-nr-samples", [this] { table_option_ = "-n"; }, "");
  options.flag(
      "--no-children",
      [this] {
        table_option_ = "--no-children";
        table.ranking = tables::Ranking::kSelfAlone;
      },
      "");
  options.advise("-g,--call-graph,-G,--inverted",
                 "call graphs are --tree, --callers NAME and --callees NAME");
  options.advise("-S,--symbols,--symbol-filter",
                 "--focus NAME keeps the stacks that have a function");
  options.advise("-d,--dsos", "--sort dso,sym gives each object's functions");
  options.advise("--tui,--gtk", "--top prints a table, and pflame draws a graph to explore");
}

void FoldRequest::settle() {
  if (view_ == View::kFolded && !table_option_.empty()) choose(View::kTop, table_option_);
  if (view_ == View::kPprof && !table_option_.empty()) {
    throw UsageError("choose a table ({}) or --pprof, not both", table_option_);
  }
  if (annotate && view_ != View::kFolded) {
    throw UsageError("--annotate marks folded stacks, not a table or a pprof profile");
  }
  if ((diff.absolute || diff.fail_above) && view_ != View::kDiff) {
    throw UsageError("{} needs --diff BEFORE AFTER", diff.absolute ? "--absolute" : "--fail-above");
  }
  if (view_ == View::kLive && samples_->aggregator_options().selection.times.needs_end()) {
    throw UsageError("--every cannot wait for the end, which percentages in --time need");
  }
  if (view_ == View::kIntervals && table.ranking == tables::Ranking::kTotal) {
    throw UsageError("--interval shows what was running, so it takes no --children");
  }
  if (annotate) samples_->refuse_folded_input("--annotate", "the kinds of frames");
  if (length != 0) samples_->refuse_folded_input(view_option_, "times");
  if (view_ == View::kTree) keys.add("sym");
  check_keys();
}

void FoldRequest::check_keys() {
  const profile::AggregatorOptions& given = samples_->aggregator_options();
  if (!given.keep_comm && keys.has("comm"))
    throw UsageError("--no-comm leaves out what --sort comm needs");
  for (const tables::SortKeys::Key key : keys.all()) {
    const std::string_view lacking = key.lacking_in_folded_text();
    if (lacking.empty()) continue;
    if (given.data && key.frame != nullptr) {
      throw UsageError("the types that --data adds have no {} to sort by", lacking);
    }
    samples_->refuse_folded_input(fmt::format("--sort {}", key.name()), lacking);
  }
}

profile::AggregatorOptions FoldRequest::aggregator_options() const {
  profile::AggregatorOptions options = samples_->aggregator_options();
  // Other tools' stacks may start with a function, so for pprof the first name is a comm only on
  // request.
  options.folded_has_comm = view_ == View::kFolded || !options.keep_comm;
  options.keep_task = view_ == View::kPprof;
  return options;
}

profile::AggregatorOptions FoldRequest::aggregator_options(const tables::RowLabels& labels) const {
  profile::AggregatorOptions options = samples_->aggregator_options();
  labels.shape(options);
  options.time_step = length;
  return options;
}

}  // namespace perfpipe::cli
