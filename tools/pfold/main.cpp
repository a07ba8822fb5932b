// pfold: add up stacks.
#include "base/error.h"
#include "cli/filter.h"
#include "cli/run.h"
#include "fold_request.h"
#include "formats/folded/writer.h"
#include "formats/pprof/writer.h"
#include "profile/aggregator.h"
#include "views/tables/top_table.h"

using namespace perfpipe;

namespace {

profile::Profile fold_inputs(cli::Filter& filter, cli::FoldRequest& request,
                             profile::Labels& labels, const Log& log) {
  profile::Aggregator aggregator(request.aggregator_options(), labels, log);
  request.samples().read(filter, aggregator);
  return aggregator.take_one(request.event());
}

void write_folded(cli::Filter& filter, cli::FoldRequest& request, const Log& log) {
  folded::Writer writer(filter.output(), request.annotate());
  const profile::Profile profile = fold_inputs(filter, request, writer, log);
  writer.write(profile.stacks, profile.losses);
}

void write_top(cli::Filter& filter, cli::FoldRequest& request, const Log& log) {
  tables::TopTable table(request.sort_keys());
  const profile::Profile profile = fold_inputs(filter, request, table, log);
  table.write(profile, filter.output(), log);
}

void write_pprof(cli::Filter& filter, cli::FoldRequest& request, const Log& log) {
  if (filter.output().is_terminal()) {
    throw UsageError("a pprof profile is binary; write it to a file with -o cpu.pb.gz");
  }
  pprof::Writer writer(request.aggregator_options());
  profile::Aggregator aggregator(request.aggregator_options(), writer, log);
  request.samples().read(filter, aggregator);
  std::vector<profile::Profile> profiles;
  if (request.event().empty()) {
    profiles = aggregator.take_all();
  } else {
    profiles.push_back(aggregator.take_one(request.event()));
  }
  writer.write(profiles, filter.output());
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run("pfold", [&](Log& log) -> int {
    cli::Options options("pfold", "Add up stacks from psym, or folded stacks",
                         "psym perf.data | pfold | pflame > cpu.svg");
    cli::Filter filter(options, log);
    cli::FoldRequest request(options);
    options.parse(argc, argv);

    switch (request.view()) {
      case cli::FoldRequest::View::kFolded: write_folded(filter, request, log); break;
      case cli::FoldRequest::View::kTop: write_top(filter, request, log); break;
      case cli::FoldRequest::View::kPprof: write_pprof(filter, request, log); break;
    }
    filter.exit(filter.finish());
  });
}
