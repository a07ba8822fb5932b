#include "record/session/session.h"

#include <sys/epoll.h>

#include "base/clock.h"
#include "base/error.h"
#include "record/events/attributes.h"
#include "record/session/plan.h"
#include "record/stream/preamble.h"
#include "record/stream/snapshot.h"

namespace perfpipe::recorder {
namespace {

RingSet make_rings(const Settings& settings) {
  const CpuList cpus = online_cpus();
  return {cpus, wanted_ring_size(settings, cpus.size()), settings.sampling};
}

EventSet open_events(std::vector<Event>& events, const Settings& settings,
                     const KernelSupport& support, const RingSet& rings, Target& target,
                     i32 command, const Log& log) {
  complete_events(events, settings, support, rings.sample_ring_size(), log);
  EventSet open(events, tracker_attrs(settings.sampling, support), rings,
                settings.scope.is_command());
  target.attach(open, command);
  return open;
}

std::unique_ptr<Keeper> make_keeper(const Settings& settings, const Origin::ClockPair& clocks,
                                    const Log& log) {
  if (!settings.keep_objects) return nullptr;
  Origin origin;
  origin.clocks = clocks;
  return std::make_unique<Keeper>(objects::Store::of_user(settings.cache_size), origin, log);
}

}  // namespace

Session::Session(const Settings& settings, std::vector<Event> events, const Tracefs& tracefs,
                 Target& target, i32 command, const Destination& destination, const Log& log)
    : settings_(settings),
      target_(target),
      support_(KernelSupport::probe()),
      clocks_(read_clocks(settings.sampling.clock)),
      rings_(make_rings(settings)),
      events_(std::move(events)),
      open_events_(open_events(events_, settings, support_, rings_, target, command, log)),
      waits_(settings.off_cpu
                 ? std::make_unique<WaitWatcher>(
                       events_, WaitWatcher::Context{settings.sampling, support_, settings.scope,
                                                     target, rings_, relay_, log})
                 : nullptr),
      keeper_(make_keeper(settings, clocks_, log)),
      spool_(destination),
      relay_(events_, keeper_.get(), spool_,
             {.sampling = settings.sampling,
              .buffer_size = settings.buffer_size,
              .may_sample_twice = target.may_sample_twice(),
              .vdso = vdso_ ? vdso_->build_id() : BuildId()}) {
  if (keeper_ && vdso_ && !vdso_->build_id().empty())
    keeper_->keep_vdso(vdso_->build_id(), std::string(vdso_->image()));
  const std::string preamble =
      make_preamble(events_, settings.sampling, settings.command_line, clocks_, tracefs, support_);
  destination.write_header(preamble);
  preamble_size_ = preamble.size();
}

// Tracking starts before /proc is read, so whatever changes meanwhile is played back on top of it.
// Sampling starts afterwards, so no sample meets a state that is still to be corrected.
void Session::start(const Fd& interrupt) {
  epoll_ = Fd(epoll_create1(EPOLL_CLOEXEC));
  watch(interrupt);
  for (const int cpu : rings_.cpus()) {
    for (const auto kind : RingSet::kKinds) watch(rings_.descriptor(cpu, kind));
  }
  const u64 time = now(settings_.sampling.clock);
  open_events_.start_tracking();
  synthesize_processes(target_.existing_processes(), settings_.sampling, time,
                       [&](const RawRecord& record) { relay_.take(record, {}); });
  open_events_.start_sampling();
  if (waits_) waits_->start();
}

void Session::watch(const Fd& fd) {
  epoll_event readable{EPOLLIN, {}};
  if (!epoll_ || epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd.get(), &readable) != 0) {
    throw_errno("cannot wait for the rings");
  }
}

void Session::wait_and_drain(std::chrono::nanoseconds timeout) {
  if (waits_) timeout = std::min(timeout, waits_->time_to_next_look());
  // Polling a ring uses up its readiness, so this takes the news of many at once.
  std::array<epoll_event, 64> ready;
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
  epoll_wait(epoll_.get(), ready.data(), ready.size(), static_cast<int>(milliseconds));
  drain();
  if (waits_) waits_->look([this] { drain(); });
}

void Session::drain() {
  rings_.drain([this](const RawRecord& record) {
    const EventSet::Source source = open_events_.source_of(event_id_of(record));
    waits_ ? waits_->take(record, source) : relay_.take(record, source);
  });
}

bool Session::end_round() {
  if (keeper_) keeper_->jit().catch_up();
  if (waits_) waits_->mark_time();
  return relay_.end_round(now(settings_.sampling.clock));
}

void Session::stop() {
  if (waits_) waits_->stop();
  open_events_.stop();
  drain();
  const u64 time = now(settings_.sampling.clock);
  relay_.finish(time, open_events_.losses());
  const std::string closing = make_closing(clocks_.recording, time);
  spool_.add(closing);
  preamble_size_ += closing.size();
}

Tally Session::tally() const {
  Tally tally = relay_.tally();
  tally.bytes += preamble_size_;
  return tally;
}

}  // namespace perfpipe::recorder
