#include "stacks/sites/library.h"

#include "base/error.h"
#include "stacks/sites/running_kallsyms.h"

namespace perfpipe::sites {

Library::Library(const Settings& settings, const Log& log)
    : settings_(settings), log_(log), finder_(settings.paths, log) {
  // A mistake in these is the user's to hear of now, not a reason for unnamed frames later.
  if (!settings.kallsyms.empty() && !open_regular_file(settings.kallsyms)) {
    throw_errno("cannot read {}", settings.kallsyms);
  }
  if (!settings.vmlinux.empty()) finder_.open(settings.vmlinux);
}

CodeRules& Library::rules_of(objects::Binary& binary) {
  std::unique_ptr<WatchedRules>& rules = rules_[&binary];
  if (!rules) rules = std::make_unique<WatchedRules>(finder_, binary);
  return *rules;
}

std::shared_future<kernel::Kallsyms> Library::load_kallsyms(const std::string& path) {
  auto& loading = kallsyms_[path];
  if (!loading.valid()) {
    const auto when = settings_.threads > 1 ? std::launch::async : std::launch::deferred;
    loading = std::async(when, [path] {
      Fd file = path == kRunningKallsyms ? open_running_kallsyms() : open_regular_file(path);
      return file ? kernel::Kallsyms(io::Input(std::move(file), path)) : kernel::Kallsyms();
    });
  }
  return loading;
}

}  // namespace perfpipe::sites
