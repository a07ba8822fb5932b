#include "record/keep/jit_process.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "code/objects/jit_file.h"
#include "record/host/procfs.h"
#include "record/host/system.h"

namespace perfpipe::recorder {
namespace {

std::string_view last_column(std::string_view row) { return row.substr(row.rfind('\t') + 1); }

}  // namespace

JitProcess::JitProcess(i32 pid) {
  const std::string status = read_proc(pid, "status");
  const auto stat = TaskStat::of(pid);
  if (status.empty() || !stat) return;
  // The last is the id in the process's own namespace, and the user that it creates files as.
  perf_map_name_ = fmt::format("perf-{}.map", last_column(field_of(status, "NSpid")));
  user_ = parse_number<uid_t>(last_column(field_of(status, "Uid"))).value_or(0);
  // In this order, a delay between reading the clocks can only make the start seem earlier.
  started_ = now(CLOCK_REALTIME) + stat->started;
  started_ -= now(CLOCK_BOOTTIME);
  // A symbolic link would be followed from our root rather than the process's.
  temporary_folder_ = Fd(open(fmt::format("/proc/{}/root/tmp", pid).c_str(),
                              O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  look_for_perf_map();
}

void JitProcess::look_for_perf_map() {
  if (!temporary_folder_) return;
  const Fd entry(
      openat(temporary_folder_.get(), perf_map_name_.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!entry) return;
  // Anyone can write in /tmp, and an earlier process with this id may have left its map there.
  const struct stat status = entry.status();
  if (S_ISREG(status.st_mode) && (status.st_uid == user_ || status.st_uid == 0) &&
      !objects::predates_process(status, started_)) {
    perf_map_ = open_regular_file(fmt::format("/proc/self/fd/{}", entry.get()));
  }
}

}  // namespace perfpipe::recorder
