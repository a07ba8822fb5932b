#include "record/session/session.h"

#include <sys/epoll.h>

#include "base/clock.h"
#include "base/error.h"
#include "record/events/attributes.h"
#include "record/stream/preamble.h"
#include "record/stream/snapshot.h"

namespace perfpipe::recorder {
namespace {

// Each repeat can race with a new thread as the first try did, but that gets ever less likely.
constexpr int kRoundsToEnableAgain = 3;

EventSet open_events(std::vector<Event>& events, const Settings& settings,
                     const KernelSupport& support, const RingSet& rings, bool event_tracks,
                     const Log& log) {
  complete_events(events, settings, support, rings, log);
  EventSet::Options options{.track_at_exec = settings.scope.is_command(),
                            .sample_at_exec = settings.scope.is_command() && settings.delay == 0};
  if (event_tracks) {
    perf_event_attr& attr = options.tracking_event.emplace(events.front().attr);
    add_tracking(attr, settings.sampling, support);
    attr.mmap_data = 0;
  }
  return {events, tracker_attrs(settings.sampling, support), rings, options};
}

EventSet attached(EventSet events, Target& target, i32 command) {
  target.attach(events, command);
  return events;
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
                 Target& target, i32 command, Destination& destination, const Log& log)
    : settings_(settings),
      target_(target),
      support_(KernelSupport::probe(trial_subject(settings.scope))),
      clocks_(read_clocks(settings.sampling.clock)),
      descriptors_(plan_descriptors(settings, events.size(), target.count_threads())),
      rings_(descriptors_.cpus, wanted_ring_size(settings, online_cpus().size()),
             settings.sampling),
      events_(std::move(events)),
      open_events_(
          attached(open_events(events_, settings, support_, rings_, descriptors_.event_tracks, log),
                   target, command)),
      waits_(settings.off_cpu
                 ? std::make_unique<WaitWatcher>(
                       events_, WaitWatcher::Context{settings.sampling, support_, settings.scope,
                                                     target, rings_, relay_, log})
                 : nullptr),
      keeper_(make_keeper(settings, clocks_, log)),
      spool_(destination),
      relay_(events_, keeper_.get(), spool_,
             {.announcing = {.sampling = settings.sampling,
                             .event_id = events_.front().id,
                             .vdso = vdso_ ? vdso_->build_id() : BuildId(),
                             .is_on_demand = !settings.scope.cgroup.empty(),
                             .has_pieces = settings.switching.has_value()},
              .buffer_size = settings.buffer_size,
              .may_sample_twice = target.may_sample_twice()}) {
  if (keeper_ && vdso_ && !vdso_->build_id().empty())
    keeper_->keep_vdso(vdso_->build_id(), std::string(vdso_->image()));
  preamble_ =
      make_preamble(events_, settings.sampling, settings.command_line, clocks_, tracefs, support_);
  destination.write_header(preamble_);
  framing_size_ = preamble_.size();
}

// Tracking starts before /proc is read, so whatever changes meanwhile is played back on top of it.
// Sampling starts afterwards, so no sample meets a state that is still to be corrected.
void Session::start_tracking(const Fd& interrupt) {
  epoll_ = Fd(epoll_create1(EPOLL_CLOEXEC));
  watch(interrupt);
  for (const Fd* ring : rings_.descriptors()) watch(*ring);
  drained_until_ = now(settings_.sampling.clock);
  open_events_.start_tracking();
  rounds_to_enable_again_ = kRoundsToEnableAgain;
  read_processes(target_.existing_processes(), drained_until_);
}

void Session::start_sampling() {
  sampling_since_ = now(settings_.sampling.clock);
  open_events_.start_sampling();
  open_events_.enable_again(true);
  rounds_to_enable_again_ = kRoundsToEnableAgain;
  if (waits_) waits_->start();
}

void Session::read_processes(const std::vector<i32>& pids, u64 time) {
  synthesize_processes(pids, settings_.sampling, time,
                       [&](const RawRecord& record) { relay_.take(record, {}); });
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

// Samples stay unnamed until the maps are known again, so that does not wait for the next wake-up.
void Session::drain() {
  constexpr int kMostPasses = 3;
  for (int pass = 0; pass < kMostPasses && (pass == 0 || maps_ != Maps::kKnown); ++pass) {
    drain_once();
    if (maps_ == Maps::kLost) {
      maps_ = Maps::kSettling;
    } else if (maps_ == Maps::kSettling) {
      const std::vector<i32> pids =
          target_.current_processes(relay_.announcer().living_processes());
      relay_.announcer().forget_all();
      read_processes(pids, drained_until_);
      maps_ = Maps::kRead;
    } else if (maps_ == Maps::kRead) {
      relay_.end_doubt(drained_until_);
      maps_ = Maps::kKnown;
    }
  }
}

void Session::drain_once() {
  drained_until_ =
      rings_.drain([this](const RawRecord& record) { take(record); },
                   [this](RingSet::Kind kind, u64 time) { note_overflow(kind, time); });
}

void Session::take(const RawRecord& record) {
  EventSet::Source source = open_events_.source_of(event_id_of(record));
  if (record.is_sample()) {
    if (awaits_command_code_ || !sampling_since_ || time_of(record) < *sampling_since_) return;
  } else if (is_task_or_map(record) && source.kind != RingSet::Kind::kDataMaps) {
    source.kind = RingSet::Kind::kTracking;
    if (record.type == PERF_RECORD_MMAP2) awaits_command_code_ = false;
  }
  waits_ ? waits_->take(record, source) : relay_.take(record, source);
}

// A ring that was nearly full need not have lost anything, but older kernels do not tell.
void Session::note_overflow(RingSet::Kind kind, u64 time) {
  const bool is_of_tracking = kind == RingSet::Kind::kTracking;
  const bool is_shared = kind == RingSet::Kind::kSamples && open_events_.has_maps_among_samples();
  if (!is_of_tracking && !is_shared) return;
  const u64 count = relay_.note_total_lost(kind, open_events_.count_lost(kind));
  if (count != 0 || !support_.lost_counts) doubt_maps(is_of_tracking ? count : 0, time);
}

void Session::doubt_maps(u64 lost_count, u64 time) {
  relay_.begin_doubt(lost_count, time);
  maps_ = Maps::kLost;
}

bool Session::end_round() {
  if (rounds_to_enable_again_ > 0) {
    --rounds_to_enable_again_;
    open_events_.enable_again(sampling_since_.has_value());
  }
  if (keeper_) keeper_->jit().catch_up();
  if (waits_) waits_->mark_time(drained_until_);
  if (target_.attach_to_new_cpus(open_events_)) {
    open_events_.start_tracking();
    if (sampling_since_) open_events_.start_sampling();
    doubt_maps(0, drained_until_);  // Nothing saw what was mapped there at first.
    drain();
  }
  return relay_.end_round(drained_until_);
}

void Session::end_piece(u64 time) {
  relay_.end_piece(time);
  const std::string closing = make_closing(piece_.start_time, time);
  spool_.add(closing);
  framing_size_ += closing.size();
}

void Session::switch_output() {
  if (waits_) waits_->mark_time(drained_until_);
  end_piece(drained_until_);
  spool_.begin_piece(preamble_);
  framing_size_ += preamble_.size();
  relay_.begin_piece(drained_until_);
  if (waits_) waits_->start_over(drained_until_);
  piece_ = {drained_until_, relay_.tally().bytes};
}

void Session::stop() {
  rounds_to_enable_again_ = 0;
  using Kind = RingSet::Kind;
  if (waits_) waits_->stop();
  open_events_.stop();
  drain_once();
  for (const Kind kind : {Kind::kSamples, Kind::kDataMaps, Kind::kTracking}) {
    const u64 count = relay_.note_total_lost(kind, open_events_.count_lost(kind));
    if (kind == Kind::kTracking && count != 0) doubt_maps(count, drained_until_);
  }
  for (u32 event = 0; event < events_.size(); ++event) {
    relay_.note_times(event, open_events_.times_of(event), drained_until_);
  }
  end_piece(drained_until_);
}

Tally Session::tally() const {
  Tally tally = relay_.tally();
  tally.bytes += framing_size_;
  return tally;
}

}  // namespace perfpipe::recorder
