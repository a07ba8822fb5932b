#include "base/error.h"
#include "cli/filter.h"
#include "cli/run.h"
#include "formats/script/writer.h"

using namespace perfpipe;

namespace {

void add_options(cli::Options& options, script::Options& script) {
  options.option(
      "-F,--fields", "[KIND:]FIELDS",
      [&script](const std::string& fields) { script.fields.apply(fields); },
      "Choose the fields, or change them with +FIELD and -FIELD");
  options.option("-e,--event", "NAME", script.event,
                 "Print only this event; wall is cpu-clock and off-cpu");
  options.flag("--header", script.header, "Describe the recording first");
  options.flag("--header-only", script.header_only, "Only describe the recording");
  options.flag("--show-task-events", script.task_events, "Show comm, fork and exit records");
  options.flag("--show-mmap-events", script.mmap_events, "Show mmap records");
  options.flag("--show-lost-events", script.lost_events, "Show lost records");
  options.flag("--show-switch-events", script.switch_events, "Show context switches");
  options.flag("--ns", script.nanoseconds, "Show times to the nanosecond");
  options.flag("-G,--hide-call-graph", script.call_graph, "Show one line for each sample", false);
  options.number("--max-stack", "N", script.max_stack, "Show at most N frames, besides inlines", 1);
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run("pscript", [&](Log& log) {
    cli::Options options(log.tool(), "Print events as `perf script` does",
                         "psym perf.data | pscript -F +pid");
    cli::Filter filter(options, log);
    script::Options script;
    add_options(options, script);
    options.parse(argc, argv);

    script::Writer writer(filter.output(), script);
    // Tracepoints and the records that --show options ask for are worth reading without names.
    filter.read_events(writer, cli::Accepts::kDecoded);
    if (writer.lacked_names()) log.say("for names, put psym before this: psym FILE | pscript");
    if (writer.lacked_clock()) {
      log.say("tod is left out: the recording lacks the time of day (perf record needs -k mono)");
    }
    if (writer.lacked_event()) throw UsageError("the input has no samples of '{}'", script.event);
    return filter.finish();
  });
}
