#include <malloc.h>
#include <sched.h>

#include "cli/filter.h"
#include "cli/run.h"
#include "cli/search_options.h"
#include "cli/window_option.h"
#include "formats/ndjson/writer.h"
#include "stacks/symbolize/symbolizer.h"

using namespace perfpipe;

namespace {

u64 usable_cpus() {
  std::array<cpu_set_t, 8> cpus{};  // Linux supports up to 8,192.
  sched_getaffinity(0, sizeof cpus, cpus.data());
  return std::max(CPU_COUNT_S(sizeof cpus, cpus.data()), 1);
}

}  // namespace

int main(int argc, char** argv) {
  // Left to itself, glibc soon takes even large tables from the heap, where freed ones leave holes.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  return cli::run("psym", [&](Log& log) -> int {
    cli::Options options("psym", "Unwind the samples of a recording and name their frames",
                         "pcap-rec -- ./app | psym | pfold");
    cli::Filter filter(options, log);
    symbolize::Settings settings;
    settings.threads = usable_cpus();
    bool strict = false;
    options.flag("--merge", settings.merge, "Join equal samples into one line with a count");
    cli::add_window_option(options, "--window", settings.window_ms,
                           "Merge each such stretch of the clock by itself, such as 60s");
    options.flag("--inline", settings.style.inlines, "Show inlined functions (the default)");
    options.flag("--no-inline", settings.style.inlines, "Show physical frames only", false);
    options.flag("--lines", settings.style.lines, "Add source files and lines");
    options.flag("--params", settings.style.params, "Keep parameter lists in names");
    options.flag("--no-demangle", settings.style.demangle, "Keep symbols as they are", false);
    options.flag("--ids", settings.ids_on_all_frames, "Give every frame its identity and offset");
    options.flag("--cmdline", settings.keep_command_line, "Keep the recorder's command line");
    cli::add_search_options(options, settings.paths);
    options.option("--kallsyms", "FILE", settings.kallsyms, "Name the kernel from this list");
    options.option("-k,--vmlinux", "FILE", settings.vmlinux, "Name the kernel from this image");
    options.number("-j,--jobs", "N", settings.threads, "Use N threads (default: one for each CPU)",
                   1);
    options.flag("--strict", strict, "Fail if any name, frame or sample is missing");
    options.parse(argc, argv);
    settings.merge |= settings.window_ms != 0;

    ndjson::Writer writer(filter.output());
    symbolize::Symbolizer symbolizer(settings, log, writer);
    filter.read_events(symbolizer, cli::Accepts::kAny, {.sample_details = !settings.merge});
    const int status = filter.finish();
    const bool fell_short = symbolizer.report_shortfalls();
    filter.exit(strict && fell_short && status == cli::kDone ? cli::kFailed : status);
  });
}
