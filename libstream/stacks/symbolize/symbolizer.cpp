#include "stacks/symbolize/symbolizer.h"

#include "base/clock.h"
#include "stacks/symbolize/count_chains.h"
#include "stacks/symbolize/hold.h"
#include "stacks/symbolize/merge.h"
#include "stacks/symbolize/name.h"
#include "stacks/symbolize/outsiders.h"
#include "stacks/symbolize/redact.h"
#include "stacks/symbolize/track.h"
#include "stacks/symbolize/unwind.h"
#include "stacks/symbolize/windows.h"
#include "stacks/waits/waits.h"

namespace perfpipe::symbolize {

struct Symbolizer::Stages {
  Stages(Symbolizer& owner, const Recording& recording)
      : machine(recording, owner.library_, sites),
        redact({owner.settings_.keep_command_line, !owner.settings_.merge}, owner.output_),
        outsiders(redact),
        name(sites, ahead, owner.settings_.ids_on_all_frames, owner.summary_, outsiders),
        merge(name),
        windows(recording, owner.settings_.window_ms, name),
        waits(sites,
              {.comm_of = [this](const Sample& sample) { return machine.comm_of(sample); },
               .is_behind = [this](i32 tid) { return hold.holds_events_of(tid); },
               .keep_switches = !owner.settings_.merge},
              after_waits(owner.settings_)),
        ahead(sites, owner.settings_.threads, waits),
        unwind(recording, machine, sites, owner.summary_, owner.library_.log(), ahead),
        hold(machine, owner.summary_.runtimes, unwind),
        track(machine, hold),
        count_chains([this](i32 pid) { return needs_times(pid); }, track) {}

  bool needs_times(i32 pid) {
    const std::shared_ptr<jit::Life>& life = machine.generated().life_of(pid);
    return !waits.is_passing() || (life && life->may_have_lists());
  }

  Sink& first(const Settings& settings) {
    return settings.merge && settings.window_ms == 0 ? static_cast<Sink&>(count_chains) : track;
  }

  Sink& after_waits(const Settings& settings) {
    if (settings.window_ms != 0) return windows;
    return settings.merge ? static_cast<Sink&>(merge) : name;
  }

  sites::SiteTable sites;
  track::Machine machine;
  Redact redact;
  Outsiders outsiders;
  Name name;
  Merge merge;
  Windows windows;
  waits::Waits waits;
  NameAhead ahead;
  Unwind unwind;
  Hold hold;
  Track track;
  CountChains count_chains;
};

Symbolizer::Symbolizer(const Settings& settings, const Log& log, Sink& output)
    : settings_(settings), output_(output), library_(settings, log), pieces_(log) {}

Symbolizer::~Symbolizer() = default;

void Symbolizer::on_begin(const Recording& recording) {
  stages_.reset();
  stages_ = std::make_unique<Stages>(*this, recording);
  pieces_.begin(recording, stages_->first(settings_));
}

// A recording by windows runs for days, and soon has little use for the pages that it has read.
void Symbolizer::on_pause() {
  constexpr u64 kInterval = 500 * kNanosecondsPerMillisecond;
  pieces_.on_pause();
  if (settings_.window_ms == 0 || now(CLOCK_MONOTONIC) - evicted_at_ < kInterval) return;
  library_.finder().evict_binaries();
  evicted_at_ = now(CLOCK_MONOTONIC);
}

}  // namespace perfpipe::symbolize
