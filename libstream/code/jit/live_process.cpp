#include "code/jit/live_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/host/procfs.h"
#include "record/host/system.h"

namespace perfpipe::jit {
namespace {

std::string_view last_column(std::string_view row) { return row.substr(row.rfind('\t') + 1); }

}  // namespace

std::string perf_map_path(i32 pid) { return fmt::format("/tmp/perf-{}.map", pid); }

Fd open_list(int folder, const std::string& path, std::optional<uid_t> owner) {
  const Fd entry(openat(folder, path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!entry) return {};
  const struct stat status = entry.status();
  if (S_ISREG(status.st_mode) && (!owner || status.st_uid == owner || status.st_uid == 0)) {
    return open_regular_file(fmt::format("/proc/self/fd/{}", entry.get()));
  }
  errno = EPERM;
  return {};
}

bool predates_process(const struct stat& status, u64 started) {
  return nanoseconds(status.st_mtim) + kFileTimeLag < started;
}

std::optional<LiveProcess> LiveProcess::of(i32 pid) {
  using recorder::field_of;
  using recorder::read_proc;
  LiveProcess process;
  process.proc_folder_ = Fd(open(fmt::format("/proc/{}", pid).c_str(), O_PATH | O_CLOEXEC));
  // A symbolic link would be followed from our root rather than the process's.
  process.temporary_folder_ = Fd(openat(process.proc_folder_.get(), "root/tmp",
                                        O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  const std::string status = read_proc(pid, "status");
  const auto stat = recorder::TaskStat::of(pid);
  if (status.empty() || !stat || (stat->exited && stat->thread_count <= 1)) return std::nullopt;
  // The last is the id in the process's own namespace, and the user that it creates files as.
  process.perf_map_name_ = fmt::format("perf-{}.map", last_column(field_of(status, "NSpid")));
  process.user_ = parse_number<uid_t>(last_column(field_of(status, "Uid"))).value_or(0);
  // In this order, a delay between reading the clocks can only make the start seem earlier.
  process.started_ = now(CLOCK_REALTIME) + stat->started;
  process.started_ -= now(CLOCK_BOOTTIME);
  const std::string words = read_proc(pid, "cmdline") + read_proc(pid, "environ");
  process.preserves_frame_pointers_ = words.find(kPreserveFramePointer) != std::string::npos;
  return process;
}

bool LiveProcess::is_running() const { return faccessat(proc_folder_.get(), "stat", F_OK, 0) == 0; }

Fd LiveProcess::open_perf_map() const {
  return open_list(temporary_folder_.get(), perf_map_name_, user_);
}

}  // namespace perfpipe::jit
