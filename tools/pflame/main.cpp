// pflame: draw stacks as a flame graph.
#include "cli/filter.h"
#include "cli/run.h"
#include "cli/sample_options.h"
#include "views/flame/svg.h"

using namespace perfpipe;

namespace {

void read_as_one(cli::Filter& filter, const cli::SampleOptions& samples,
                 flame::GraphBuilder& builder) {
  // Text with two columns is a comparison by itself, and cannot be added to other inputs.
  if (filter.paths().size() > 1) return samples.read(filter, builder.after());
  samples.read(filter, builder.after(),
               [&](const profile::NamedStack& before, const profile::NamedStack& after) {
                 builder.before().add(before);
                 builder.after().add(after);
               });
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run("pflame", [&](Log& log) -> int {
    cli::Options options("pflame", "Draw psym's samples, or folded stacks, as one SVG file",
                         "pcap-rec -- ./app | psym | pflame > cpu.svg");
    cli::Filter filter(options, log);
    cli::SampleOptions samples(options);
    samples.add_stack_options(options);
    flame::Options look;
    bool diff = false;
    options.option("--title", "TEXT", look.title, "The heading");
    options.option("--unit", "NAME", look.unit,
                   "What the weights count, if the input does not say");
    options.flag("--reverse", look.reverse, "Merge stacks from the leaves, to show callers");
    options.flag("--icicle", look.icicle, "Put the root at the top");
    options.flag("--diff", diff, "Compare two inputs, BEFORE and AFTER");
    options.flag("--absolute", look.absolute, "Compare weights rather than shares");
    options.parse(argc, argv);

    profile::AggregatorOptions choice = samples.aggregator_options();
    // Other tools' stacks may start with a function, so the first name is a comm only on request.
    choice.folded_has_comm = !choice.keep_comm;
    flame::GraphBuilder builder(choice, !diff, log);
    diff ? samples.read_two(filter, builder.before(), builder.after())
         : read_as_one(filter, samples, builder);
    const flame::Graph graph = builder.take(samples.event(), look);
    flame::write_svg(graph, filter.output());
    filter.exit(filter.finish());
  });
}
