#include "cli/run.h"
#include "record/events/event_list.h"
#include "record/session/recorder.h"
#include "record_options.h"

using namespace perfpipe;

int main(int argc, char** argv) {
  return cli::run("pcap-rec", [&](Log& log) {
    cli::Options options("pcap-rec", "Sample a command, processes or CPUs into a raw perf stream.",
                         "pcap-rec -- ./server | psym | pfold | pflame > cpu.svg");
    recorder::Settings settings;
    bool list = false;
    bool default_stacks = false;
    cli::add_record_options(options, settings);
    options.flag("-g", default_stacks, "Record stacks, as is the default");
    options.flag("--list", list, "List this machine's events");
    options.parse(argc, argv);

    if (list) {
      io::Output output = io::Output::open("-");
      recorder::list_events(recorder::EventSources::of_this_machine(), output, log);
      output.finish();
      return cli::kDone;
    }
    cli::check_record_options(settings);
    // A command's arguments may be secrets.
    settings.command_line.assign(argv,
                                 argv + argc - std::max<size_t>(settings.command.size(), 1) + 1);
    return recorder::record(std::move(settings), log);
  });
}
