#include "cli/interrupt.h"

#include <csignal>

namespace perfpipe::cli {

// The kernel keeps the state: it restores the default action as it delivers the first signal.
void survive_one_interrupt() {
  struct sigaction once {};
  once.sa_handler = [](int) {};
  once.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &once, nullptr);
}

bool was_interrupted() {
  struct sigaction current {};
  sigaction(SIGINT, nullptr, &current);
  return current.sa_handler == SIG_DFL;
}

}  // namespace perfpipe::cli
