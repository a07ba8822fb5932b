#include "record/keep/node_litter.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "code/jit/live_process.h"
#include "code/jit/tail.h"

namespace perfpipe::recorder {
namespace {

// Any option that starts V8's log makes it list its heap's pages. Those that users want add these.
bool is_idle_log(const Fd& log) {
  const std::string start = read_at(log, 0, 65536);
  return (start.empty() || start.starts_with("v8-version,")) &&
         std::ranges::none_of(std::array{"\nprofiler,", "\nshared-library,", "\ncode-creation,"},
                              [&](const char* entry) { return start.find(entry) != start.npos; });
}

}  // namespace

NodeLitter::NodeLitter(const Mapping& jitdump, const Fd& opened)
    : jitdump_name_(base_name(jitdump.object.path)) {
  const std::string folder = std::filesystem::path(jitdump.object.path).parent_path();
  const struct stat wanted = opened.status();
  for (const std::string& path : {fmt::format("/proc/{}/root{}", jitdump.pid, folder), folder}) {
    Fd candidate(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    struct stat found {};
    if (fstatat(candidate.get(), jitdump_name_.c_str(), &found, AT_SYMLINK_NOFOLLOW) == 0 &&
        found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino) {
      folder_ = std::move(candidate);
      return;
    }
  }
}

void NodeLitter::remove_jitdump() const {
  if (folder_) unlinkat(folder_.get(), jitdump_name_.c_str(), 0);
}

void NodeLitter::remove_logs() const {
  // The name has the pid that the process knows itself by.
  std::string_view pid = jitdump_name_;
  take_until(pid, '-');
  pid = take_until(pid, '.');
  if (!folder_ || !parse_number<u32>(pid)) return;
  const std::string pattern = fmt::format("isolate-0x*-{}-v8.log", pid);
  std::error_code error;
  const std::string folder = fmt::format("/proc/self/fd/{}", folder_.get());
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
    const Fd log = jit::open_list(folder_.get(), name, std::nullopt);
    if (log && is_idle_log(log)) unlinkat(folder_.get(), name.c_str(), 0);
  }
}

}  // namespace perfpipe::recorder
