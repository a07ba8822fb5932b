#include "stacks/symbolize/symbolizer.h"

#include "stacks/symbolize/backlog.h"
#include "stacks/symbolize/chain_counter.h"
#include "stacks/symbolize/locator.h"
#include "stacks/symbolize/merger.h"
#include "stacks/symbolize/namer.h"

namespace perfpipe::symbolize {

struct Symbolizer::Stages {
  Stages(const Settings& settings, const Log& log, Sink& output)
      : recording(settings, log),
        namer(recording.sites, recording.kernel, output),
        backlog(recording.kernel, namer),
        merger(namer),
        locator(recording, tally, log, settings.merge ? static_cast<Sink&>(merger) : backlog),
        chains(locator, merger),
        first(settings.merge ? static_cast<Sink&>(chains) : locator) {}

  Machine recording;
  Tally tally;
  Namer namer;
  Backlog backlog;
  Merger merger;
  Locator locator;
  ChainCounter chains;
  Sink& first;
};

Symbolizer::Symbolizer(const Settings& settings, const Log& log, Sink& output)
    : stages_(std::make_unique<Stages>(settings, log, output)), log_(log) {}

Symbolizer::~Symbolizer() = default;

Sink& Symbolizer::input() { return stages_->first; }

bool Symbolizer::report_shortfalls() const {
  return symbolize::report_shortfalls(stages_->tally, stages_->recording.sites, log_);
}

}  // namespace perfpipe::symbolize
