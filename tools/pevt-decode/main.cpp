#include "cli/filter.h"
#include "cli/run.h"
#include "formats/ndjson/writer.h"
#include "formats/perfdata/decode/aux_tally.h"

using namespace perfpipe;

int main(int argc, char** argv) {
  return cli::run("pevt-decode", [&](Log& log) {
    cli::Options options(log.tool(), "Turn a perf recording into NDJSON, in time order",
                         "pevt-decode perf.data | jq -c 'select(.type == \"mmap2\")'");
    cli::Filter filter(options, log);
    Interest interest;
    options.flag("--header,--header-only", interest.data, "Print only the features and attrs",
                 false);
    options.parse(argc, argv);

    ndjson::Writer writer(filter.output());
    perfdata::AuxTally tally(writer, log);
    filter.read_events(tally, cli::Accepts::kRaw, interest);
    return filter.finish();
  });
}
