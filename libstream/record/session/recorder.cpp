#include "record/session/recorder.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "record/launch/command.h"
#include "record/launch/signals.h"
#include "record/session/plan.h"
#include "record/session/report.h"
#include "record/session/session.h"

namespace perfpipe::recorder {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Samples below the rings' wake-up mark wake nobody. A round bounds how long they wait there, and
// two more how long they wait in a reader.
constexpr auto kRound = 50ms;
constexpr auto kIdleRound = 100ms;
// A command that handles a signal gets this long before the next, harder one.
constexpr auto kGrace = 5s;
constexpr auto kShortGrace = 1s;
// After a signal, a reader that takes nothing for this long is given up.
constexpr auto kStalledReaderTimeout = 5s;

// The recorder decides when a recording starts, what ends it, and what is left afterwards.
class Recorder {
 public:
  Recorder(const Settings& settings, const Log& log)
      : settings_(settings),
        log_(log),
        target_(settings.scope),
        destination_(settings.output, settings.switching.has_value()) {}

  int run(std::vector<Event> events, const Tracefs& tracefs) {
    const Sampling& sampling = settings_.sampling;
    const bool holds_memory = sampling.call_graph == CallGraph::kStackCopy ||
                              sampling.data_addresses || settings_.off_cpu;
    if (!destination_.make_private() && holds_memory) {
      log_.say("cannot make {} private, though it gets registers or stack copies: {}",
               destination_.name(), errno_text());
    }
    if (!settings_.command.empty()) {
      if (settings_.jit) jit_.emplace(settings_.command, log_);
      command_.emplace(settings_.command, destination_.is_standard_output(), signals_);
    }
    const std::vector<i32> missed =
        settings_.scope.children ? std::vector<i32>() : target_.missed_descendants();
    raise_limits();  // after the fork, so that the command keeps its own
    Session session(settings_, std::move(events), tracefs, target_, command_ ? command_->pid() : 0,
                    destination_, log_);
    if (jit_) session.keeper()->jit().tidy_up_after(*jit_, command_->pid());
    // Where that is allowed, this thread alone goes ahead of the load that it is watching.
    [[maybe_unused]] const int niceness = nice(-10);

    report_missed_children(missed, log_);
    if (geteuid() != 0) report_unreadable_maps(target_.existing_processes(), log_);
    session.start_tracking(signals_.fd());
    if (settings_.delay == 0) session.start_sampling();
    if (const int error = command_ ? command_->start() : 0) {
      log_.say("cannot run {}: {}", settings_.command.front(), errno_text(error));
      return status_for_exec_error(error);
    }
    destination_.commit();
    if (settings_.delay == 0 || wait_out_delay(session)) record_for(session, settings_.duration);
    session.stop();
    return finish(session);
  }

 private:
  bool wait_out_delay(Session& session) {
    if (!record_for(session, settings_.delay)) return false;
    session.start_sampling();
    return true;
  }

  // This returns false if something ended the recording before the time was up.
  bool record_for(Session& session, std::optional<u64> duration) {
    const auto start = Clock::now();
    const Clock::duration limit(std::min<u64>(duration.value_or(INT64_MAX), INT64_MAX));
    Clock::duration round_end = kRound;
    pieces_due_ = 0;
    for (Clock::duration elapsed{}; elapsed < limit; elapsed = Clock::now() - start) {
      if (elapsed >= round_end) {
        round_end = elapsed + (session.end_round() ? kRound : kIdleRound);
        if (session.spool().failure() || destination_.has_lost_its_reader() || target_.is_gone())
          return false;
      }
      if (is_piece_due(session, elapsed)) session.switch_output();
      session.wait_and_drain(std::min(round_end, limit) - elapsed);
      if (!signals_.read()) continue;
      if (signals_.stop_signal() != 0 || (command_ && command_->has_exited())) return false;
    }
    return true;
  }

  bool is_piece_due(const Session& session, Clock::duration elapsed) {
    if (!settings_.switching) return false;
    const auto [period, size] = *settings_.switching;
    const u64 due = period ? elapsed.count() / *period : 0;
    const bool is_time = std::exchange(pieces_due_, due) != due;
    return signals_.take_switch_request() || is_time || (size && session.size_of_piece() >= *size);
  }

  int finish(Session& session) {
    const bool was_signalled = signals_.stop_signal() != 0;
    const bool ended_by_itself = !was_signalled && command_ && command_->has_exited();
    const bool must_end_command = command_ && !ended_by_itself;
    const int first_signal = signals_.stop_signal() == SIGINT ? SIGINT : SIGTERM;
    if (must_end_command) {
      // A runtime may write the last of its JIT files as it exits.
      if (!signals_.came_from_terminal()) command_->signal_tree(first_signal);
      await_exit(*command_, first_signal, kShortGrace);
    }
    const std::exception_ptr failure = complete_output(session);
    if (must_end_command) end_tree(*command_, first_signal);

    if (failure) std::rethrow_exception(failure);
    if (ended_by_itself && settings_.scope.is_command())
      report_left_behind(command_->descendants(), log_);
    report_tally(session.tally(), settings_.quiet, log_);
    return command_ && (ended_by_itself || was_signalled) ? command_->status().value_or(0) : 0;
  }

  // The store is complete before the stream is, so a reader that sees the end finds everything.
  std::exception_ptr complete_output(Session& session) try {
    if (Keeper* keeper = session.keeper()) {
      keeper->jit().on_recording_end();
      while (!keeper->wait_until_idle(kIdleRound)) check_signals();
    }
    Spool& spool = session.spool();
    u64 backlog = spool.backlog();
    auto last_progress = Clock::now();
    while (!spool.wait_until_empty(kIdleRound)) {
      check_signals();
      if (std::exchange(backlog, spool.backlog()) != spool.backlog() ||
          signals_.stop_signal() == 0) {
        last_progress = Clock::now();
      } else if (Clock::now() - last_progress > kStalledReaderTimeout) {
        log_.say("nothing reads the output, so its last {} are lost", human_size(backlog));
        abort_recording();
      }
    }
    if (spool.failure()) return spool.failure();
    if (destination_.has_lost_its_reader()) throw OutputClosed();
    destination_.close();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }

  void end_tree(Command& command, int first_signal) {
    await_exit(command, first_signal, kGrace);
    if (first_signal != SIGTERM) {
      command.signal_tree(SIGTERM);
      await_exit(command, SIGTERM, kGrace);
    }
    await(kShortGrace, [&] { return command.signal_tree(0) == 0; });
    command.kill_tree();
  }

  void await_exit(Command& command, int signal, Clock::duration limit) {
    await(limit, [&] { return command.has_exited() || command.ignores(signal); });
  }

  void await(Clock::duration limit, const std::function<bool()>& is_done) {
    const auto deadline = Clock::now() + limit;
    while (!is_done() && Clock::now() < deadline) check_signals(kRound);
  }

  void check_signals(std::chrono::milliseconds timeout = {}) {
    signals_.read(timeout);
    if (signals_.is_repeated()) abort_recording();
  }

  [[noreturn]] void abort_recording() {
    if (command_) command_->kill_tree();
    signals_.die();
  }

  const Settings& settings_;
  const Log& log_;
  Target target_;
  Destination destination_;  // before the signals are taken over: opening a FIFO can wait
  Signals signals_;
  std::optional<JitRequest> jit_;
  std::optional<Command> command_;
  u64 pieces_due_ = 0;  // by time
};

}  // namespace

int record(Settings settings, const Log& log) {
  const EventSources sources = EventSources::of_this_machine();
  std::vector<Event> events = choose_events(settings, sources);
  settings.sampling.cpu =
      settings.sampling.cpu || settings.scope.is_cpu_wide() || !settings.scope.cpus.empty() ||
      std::ranges::any_of(events, [](const Event& event) { return !event.tracepoint.empty(); });
  settings.sampling.cgroups = settings.scope.is_cpu_wide();
  return Recorder(settings, log).run(std::move(events), sources.tracefs);
}

}  // namespace perfpipe::recorder
