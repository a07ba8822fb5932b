#include "code/objects/jit_file.h"

#include "base/clock.h"
#include "code/objects/store.h"

namespace perfpipe::objects {

ObjectId perf_map_of(i32 pid) { return {fmt::format("/tmp/perf-{}.map", pid), {}, {}}; }

bool predates_process(const struct stat& status, u64 started) {
  constexpr u64 kTwoTicks =
      20'000'000;  // file times lag, since they advance with the kernel's tick
  return nanoseconds(status.st_mtim) + kTwoTicks < started;
}

JitFile open_jit_file(const ObjectId& id, i32 pid, std::optional<u64> started_at,
                      const Origin& origin, const SearchPaths& paths, const Log& log) {
  const auto format = id.kind() == ObjectKind::kJitdump ? JitFormat::kJitdump : JitFormat::kPerfMap;
  if (const auto kept = Store::of_user().find_jit_file(format, pid, origin)) {
    return {open_regular_file(*kept), *kept, true};
  }
  for (const std::string& folder : paths.debug_dirs) {
    const std::string copy = fmt::format("{}/{}", folder, collected_jit_path(id.path, origin));
    if (Fd fd = open_regular_file(copy)) return {std::move(fd), copy};
  }
  if (!paths.symfs.empty())
    return {open_regular_file(paths.symfs + id.path), paths.symfs + id.path};

  Fd fd = origin.is_this_host() ? open_regular_file(id.path) : Fd();
  if (!fd) return {};
  const struct stat status = fd.status();
  const u64 started = started_at ? origin.wall_time(*started_at).value_or(0) : 0;
  if ((id.inode && id.inode->number != status.st_ino) || predates_process(status, started)) {
    log.debug(Topic::kSymbols, "{}: refused: another process wrote it", id.path);
    return {};
  }
  return {std::move(fd), id.path};
}

}  // namespace perfpipe::objects
