// pflame: draw folded stacks.
#include "base/error.h"
#include "cli/filter.h"
#include "cli/run.h"
#include "views/flame/svg.h"

using namespace perfpipe;
using Side = flame::Stacks::Side;

int main(int argc, char** argv) {
  return cli::run("pflame", [&](Log& log) {
    flame::Stacks::Options shape;
    flame::Style style;
    cli::Options options("pflame", "Draw folded stacks as a flame graph, in one SVG file",
                         "psym perf.data | pfold | pflame > cpu.svg");
    cli::Filter filter(options, log);
    options.option("--title", "TEXT", style.title, "The heading");
    options.option("--unit", "NAME", style.unit, "What the weights count, such as samples or ns");
    options.flag("--reverse", shape.reverse, "Merge stacks from the leaves, to show callers");
    options.flag("--icicle", style.icicle, "Put the root at the top");
    options.flag("--diff", shape.compare, "Compare two inputs, BEFORE and AFTER");
    options.parse(argc, argv);
    if (shape.compare && filter.paths().size() != 2) {
      throw UsageError("--diff takes two inputs: pflame --diff BEFORE AFTER");
    }

    flame::Stacks stacks(shape);
    Side side = shape.compare ? Side::kBefore : Side::kAfter;
    filter.for_each_input([&](io::Input& input, const readers::Format& format) {
      if (format.content != readers::Content::kFoldedStacks &&
          format.content != readers::Content::kNothing)
        throw Error("{} holds samples, not folded stacks; run: pfold {} | pflame", input.name(),
                    input.name());
      filter.read_folded(input, [&](const profile::NamedStack& line) { stacks.add(line, side); });
      side = Side::kAfter;
    });
    flame::write_svg(stacks, style, filter.output());
    return filter.finish();
  });
}
