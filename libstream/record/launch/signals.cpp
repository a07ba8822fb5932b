#include "record/launch/signals.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/error.h"

namespace perfpipe::recorder {
namespace {

// timeout(1) signals its command and then the whole group, which is one request.
constexpr std::chrono::milliseconds kSameRequest(100);

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

Signals::Signals() {
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGUSR2}) sigaddset(&wanted, signal);
  if (!is_ignored(SIGHUP)) sigaddset(&wanted, SIGHUP);  // nohup
  // Were it ignored, the command's status would be lost.
  were_children_ignored_ = std::signal(SIGCHLD, SIG_DFL) == SIG_IGN;
  pthread_sigmask(SIG_BLOCK, &wanted, &original_mask_);
  fd_ = Fd(signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!fd_) throw_errno("cannot watch for signals");
}

void Signals::restore() const {
  if (were_children_ignored_) std::signal(SIGCHLD, SIG_IGN);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

bool Signals::read(std::chrono::milliseconds timeout) {
  pollfd readable{fd_.get(), POLLIN, 0};
  if (poll(&readable, 1, static_cast<int>(timeout.count())) <= 0) return false;
  signalfd_siginfo info{};
  while (::read(fd_.get(), &info, sizeof info) == sizeof info) {
    is_switch_requested_ |= info.ssi_signo == SIGUSR2;
    if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGUSR2) continue;
    const auto time = std::chrono::steady_clock::now();
    if (stop_signal_ == 0) {
      stop_signal_ = static_cast<int>(info.ssi_signo);
      stop_time_ = time;
      came_from_terminal_ = info.ssi_code == SI_KERNEL && stop_signal_ == SIGINT;
    }
    is_repeated_ = is_repeated_ || time - stop_time_ > kSameRequest;
  }
  return true;
}

void Signals::die() const {
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, stop_signal_);
  std::signal(stop_signal_, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
  raise(stop_signal_);
  _exit(128 + stop_signal_);  // the first process of a container is immune
}

}  // namespace perfpipe::recorder
