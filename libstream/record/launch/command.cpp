#include "record/launch/command.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "record/host/procfs.h"
#include "record/host/system.h"

namespace perfpipe::recorder {
namespace {

bool has_children() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

[[noreturn]] void wait_and_exec(const std::vector<std::string>& words, const Fd& socket,
                                const Signals& signals) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  char go = 0;
  if (TEMP_FAILURE_RETRY(read(socket.get(), &go, 1)) != 1) _exit(EXIT_FAILURE);
  signals.restore();
  execvp(arguments.front(), arguments.data());
  const int error = errno;
  send(socket.get(), &error, sizeof error, MSG_NOSIGNAL);
  _exit(status_for_exec_error(error));
}

}  // namespace

int status_for_exec_error(int error) { return error == ENOENT || error == ENOTDIR ? 127 : 126; }

Command::Command(const std::vector<std::string>& words, bool stdout_to_stderr,
                 const Signals& signals) {
  const std::vector<i32> earlier = descendants();
  inherited_children_.insert(earlier.begin(), earlier.end());
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot start {}", words.front());
  }
  socket_ = Fd(ends[0]);
  const Fd childs_end(ends[1]);
  pid_ = fork();
  if (pid_ < 0) throw_errno("cannot start {}", words.front());
  if (pid_ == 0) {
    socket_ = Fd();
    if (stdout_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    wait_and_exec(words, childs_end, signals);
  }
}

Command::~Command() {
  if (!has_exited()) kill_tree();
}

int Command::start() {
  // A successful exec closes the other end.
  int error = 0;
  send(socket_.get(), "", 1, MSG_NOSIGNAL);
  TEMP_FAILURE_RETRY(recv(socket_.get(), &error, sizeof error, MSG_WAITALL));
  socket_ = Fd();
  return error;
}

bool Command::has_exited() {
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (child != pid_ || status_) continue;
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_.has_value();
}

bool Command::ignores(int signal) const {
  const u64 ignored = parse_hex(field_of(read_proc(pid_, "status"), "SigIgn")).value_or(0);
  return (ignored >> (signal - 1) & 1) != 0;
}

size_t Command::signal_tree(int signal) {
  has_exited();
  size_t reached = 0;
  for (const i32 pid : descendants()) reached += kill(pid, signal) == 0 ? 1 : 0;
  return reached;
}

void Command::kill_tree() {
  // They may fork meanwhile, and one that is stuck in the kernel may never go.
  constexpr int kMostRounds = 200;
  for (int round = 0; round < kMostRounds && signal_tree(SIGKILL) != 0; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  has_exited();
}

std::vector<i32> Command::descendants() const {
  return has_children() ? descendants_of({getpid()}, inherited_children_) : std::vector<i32>();
}

}  // namespace perfpipe::recorder
