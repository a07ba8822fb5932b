#include "event/origin.h"

#include <sys/utsname.h>

#include "base/fd.h"

namespace perfpipe {

std::optional<u64> Origin::wall_time(u64 time) const {
  if (!clocks) return std::nullopt;
  return clocks->wall + (time - clocks->recording);
}

bool Origin::is_this_host() const {
  utsname here{};
  uname(&here);
  // Names such as "localhost" are shared, so the kernel's release must agree too.
  return hostname == here.nodename && (arch.empty() || arch == here.machine) &&
         (os_release.empty() || os_release == here.release);
}

bool Origin::is_running_kernel() const {
  return kernel_build_id.matches(running_kernel_build_id());
}

BuildId running_kernel_build_id() {
  return BuildId::from_notes(read_file("/sys/kernel/notes").value_or(""));
}

}  // namespace perfpipe
