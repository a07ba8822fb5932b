#include "stacks/symbolize/recording.h"

#include "base/error.h"

namespace perfpipe::symbolize {

Machine::Machine(const Settings& settings, const Log& log)
    : finder(settings.paths, log),
      sites(settings.ids_on_all_frames),
      user(settings, origin, build_ids, finder, sites, log),
      kernel(settings, origin, build_ids, finder, sites, log),
      processes([this](i32 pid) { user.forget(pid); }) {
  // A mistake in these is the user's to hear of now, not a reason for unnamed frames later.
  if (!settings.kallsyms.empty() && !open_regular_file(settings.kallsyms)) {
    throw_errno("cannot read {}", settings.kallsyms);
  }
  if (!settings.vmlinux.empty()) finder.open(settings.vmlinux);
}

void Machine::note(const Record& record) {
  if (record.is<Header>()) processes = process::Table([this](i32 pid) { user.forget(pid); });
  build_ids.note(record);
  processes.note(record);
  user.note(record);
  kernel.note(record);
}

}  // namespace perfpipe::symbolize
