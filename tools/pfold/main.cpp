// pfold: add up stacks.
#include "base/error.h"
#include "cli/filter.h"
#include "cli/run.h"
#include "fold_request.h"
#include "formats/folded/writer.h"
#include "formats/pprof/writer.h"
#include "profile/aggregator.h"
#include "views/tables/interval_table.h"
#include "views/tables/live_table.h"

using namespace perfpipe;

namespace {

using View = cli::FoldRequest::View;

struct Run {
  cli::Filter& filter;
  const cli::FoldRequest& request;
  const Log& log;

  profile::Profile fold(profile::AggregatorOptions options, profile::Labels& labels) const {
    profile::Aggregator aggregator(std::move(options), labels, log);
    request.samples().read(filter, aggregator);
    return aggregator.take_one(request.samples().event());
  }

  tables::Printer printer() const { return {filter.output(), log, request.json}; }
  // Exiting from within a view saves taking its tables apart.
  [[noreturn]] void exit(int status = cli::kDone) const {
    const int status_of_input = filter.finish();
    filter.exit(status_of_input != cli::kDone ? status_of_input : status);
  }
};

void write_folded(const Run& run) {
  folded::Writer writer(run.filter.output(), run.request.annotate);
  const profile::Profile profile = run.fold(run.request.aggregator_options(), writer);
  writer.write(profile.stacks, profile.losses);
  run.exit();
}

void write_pprof(const Run& run) {
  if (run.filter.output().is_terminal()) {
    throw UsageError("a pprof profile is binary; write it to a file with -o cpu.pb.gz");
  }
  const cli::SampleOptions& samples = run.request.samples();
  pprof::Writer writer(run.request.aggregator_options());
  profile::Aggregator aggregator(run.request.aggregator_options(), writer, run.log);
  samples.read(run.filter, aggregator);
  std::vector<profile::Profile> profiles;
  if (samples.event().empty()) {
    profiles = aggregator.take_all();
  } else {
    profiles.push_back(aggregator.take_one(samples.event()));
  }
  writer.write(profiles, run.filter.output());
  run.exit();
}

void write_top(const Run& run) {
  tables::RowLabels labels(run.request.keys);
  tables::TopTable table(labels, run.request.table);
  table.add(run.fold(run.request.aggregator_options(labels), labels));
  labels.report(run.log);
  tables::Printer printer = run.printer();
  table.print(printer);
  run.exit();
}

void write_tree(const Run& run) {
  tables::RowLabels labels(run.request.keys);
  const profile::Profile profile = run.fold(run.request.aggregator_options(labels), labels);
  labels.report(run.log);
  tables::Printer printer = run.printer();
  print_tree(profile, labels, run.request.tree, run.request.table.limits, printer, run.log);
  run.exit();
}

void write_intervals(const Run& run) {
  tables::RowLabels labels(run.request.keys);
  tables::IntervalSums sums(labels, run.request.length);
  profile::AggregatorOptions options = run.request.aggregator_options(labels);
  options.observer = [&sums](const profile::Admitted& sample) { sums.add(sample); };
  options.needs_start = true;
  const profile::Profile profile = run.fold(options, labels);
  labels.report(run.log);
  tables::Printer printer = run.printer();
  print_intervals(profile, labels, sums, options.selection.times.is_empty(),
                  run.request.table.limits, printer);
  run.exit();
}

void write_live(const Run& run) {
  const cli::SampleOptions& samples = run.request.samples();
  tables::RowLabels labels(run.request.keys);
  profile::Aggregator aggregator(run.request.aggregator_options(labels), labels, run.log);
  tables::Printer printer = run.printer();
  tables::LiveTable table(aggregator, samples.event(), labels, run.request.length,
                          run.request.table, printer);
  run.filter.read_events(table, cli::Accepts::kSymbolized, {},
                         [&](io::Input& input, const cli::Filter::Format&) {
                           samples.check_folded_input(input.name());
                         });
  table.finish();
  labels.report(run.log);
  run.exit();
}

void write_diff(const Run& run) {
  const cli::SampleOptions& samples = run.request.samples();
  tables::RowLabels labels_before(run.request.keys);
  tables::RowLabels labels_after(run.request.keys);
  profile::Aggregator before(run.request.aggregator_options(labels_before), labels_before, run.log);
  profile::Aggregator after(run.request.aggregator_options(labels_after), labels_after, run.log);
  samples.read_two(run.filter, before, after);
  const profile::Profile first = before.take_one(samples.event());
  const profile::Profile second = after.take_one(samples.event());
  labels_after.report(run.log);
  tables::Printer printer = run.printer();
  const bool passes = tables::print_diff({first, labels_before}, {second, labels_after},
                                         run.request.diff, run.request.table, printer, run.log);
  run.exit(passes ? cli::kDone : cli::kRegressed);
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run("pfold", [&](Log& log) {
    cli::Options options("pfold",
                         "Add up stacks, as folded text or as a table that answers a question",
                         "psym perf.data | pfold --callers malloc");
    cli::Filter filter(options, log);
    cli::FoldRequest request(options);
    options.parse(argc, argv);
    request.settle();

    const Run run{filter, request, log};
    switch (request.view()) {
      case View::kFolded: write_folded(run); break;
      case View::kPprof: write_pprof(run); break;
      case View::kTop: write_top(run); break;
      case View::kTree: write_tree(run); break;
      case View::kDiff: write_diff(run); break;
      case View::kIntervals: write_intervals(run); break;
      case View::kLive: write_live(run); break;
    }
    return cli::kDone;
  });
}
