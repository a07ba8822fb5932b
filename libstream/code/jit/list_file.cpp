#include "code/jit/list_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "code/objects/identity.h"

namespace perfpipe::jit {
namespace {

std::optional<u64> on_the_wall(std::optional<u64> time, const Origin& origin) {
  return time ? origin.wall_time(*time) : std::nullopt;
}

// A jitdump was mapped, so its inode shows whether it is the process's, whoever owns it.
Fd open_original_jitdump(const Mapping& mapping, const std::optional<LiveProcess>& process) {
  if (auto mapped = process ? objects::open_mapped_file(mapping, mapping.pid, {}) : std::nullopt) {
    return std::move(mapped->fd);
  }
  const std::optional<Inode>& inode = mapping.object.inode;
  Fd file =
      open_list(AT_FDCWD, mapping.object.path, inode ? std::nullopt : std::optional(geteuid()));
  if (!file || !inode || inode->number == file.status().st_ino) return file;
  errno = ENOENT;
  return {};
}

}  // namespace

ListFile::Claim ListFile::claim_of(const Life& life, const Origin& origin) const {
  if (kind == Kind::kKept || kind == Kind::kCollected) return Claim::kSure;
  const bool is_replaced = life.end == Life::End::kReplaced;
  if (kind == Kind::kCopied || !origin.clocks) {
    if (is_replaced) return Claim::kRefuted;
    return life.follows_namesake && kind == Kind::kOriginal ? Claim::kDoubtful : Claim::kSure;
  }
  const u64 written = nanoseconds(fd.status().st_mtim);
  const std::optional<u64> ended = on_the_wall(life.ended_at, origin);
  if (is_replaced) return written + kFileTimeLag < ended ? Claim::kSure : Claim::kRefuted;
  // If it was written afterwards, the pid was reused or the user has put the file back.
  return ended && written > *ended + kFileTimeLag ? Claim::kDoubtful : Claim::kSure;
}

std::string path_of_list(const Life& life, JitFormat format) {
  if (format == JitFormat::kPerfMap) return perf_map_path(life.pid);
  return life.jitdump ? life.jitdump->object.path : "";
}

std::string collected_path_of_list(const Life& life, JitFormat format, const Origin& origin) {
  // The time is rounded as jq would round it.
  const auto started = static_cast<double>(life.started_at.value_or(0));
  return objects::collected_jit_path(
      fmt::format("{} {} {:.0f}", path_of_list(life, format), life.pid, started), origin);
}

std::optional<LiveProcess> live_process_of(const Life& life, const Origin& origin) {
  if (life.end == Life::End::kExit || !origin.is_this_host()) return std::nullopt;
  std::optional<LiveProcess> process = LiveProcess::of(life.pid);
  if (!process || !origin.clocks) return process;
  // One that started later has only the same pid. The clocks may have drifted apart a little.
  constexpr u64 kDrift = 1'000'000'000;
  const u64 known_by = on_the_wall(life.started_at, origin).value_or(origin.clocks->wall);
  return process->started() <= known_by + kDrift ? std::move(process) : std::nullopt;
}

ListFile open_kept_list(const Life& life, JitFormat format, const Search& search) {
  const auto path = objects::Store::of_user().find_jit_file(
      {format, life.pid, life.started_at.value_or(0)}, search.origin);
  return path ? ListFile{open_regular_file(*path), *path, ListFile::Kind::kKept} : ListFile();
}

ListFile open_original_list(const Life& life, JitFormat format,
                            const std::optional<LiveProcess>& process, const Search& search) {
  if (!search.paths.symfs.empty() || !search.origin.is_this_host()) return {};
  ListFile file{{}, path_of_list(life, format)};
  if (format == JitFormat::kJitdump) {
    file.fd = open_original_jitdump(*life.jitdump, process);
  } else {
    // A recording does not say whose a process was, so one that has gone is taken for the user's.
    file.fd = process ? process->open_perf_map() : open_list(AT_FDCWD, file.path, geteuid());
  }
  file.is_foreign = !file.fd && errno == EPERM;
  const u64 started = std::max(on_the_wall(life.started_at, search.origin).value_or(0),
                               process && search.origin.clocks ? process->started() : 0);
  if (file.fd && predates_process(file.fd.status(), started)) {
    search.log.debug(Topic::kSymbols, "{}: refused: another process wrote it", file.path);
    return {};
  }
  return file;
}

ListFile find_list(const Life& life, JitFormat format, const std::optional<LiveProcess>& process,
                   const Search& search) {
  using Kind = ListFile::Kind;
  if (format == JitFormat::kJitdump && !life.jitdump) return {};
  if (ListFile kept = open_kept_list(life, format, search); kept.fd) return kept;

  // Version 0.1 kept and collected one list for each pid.
  const std::string path = path_of_list(life, format);
  std::vector<std::pair<std::string, Kind>> copies;
  if (const auto kept =
          objects::Store::of_user().find_jit_file({format, life.pid}, search.origin)) {
    copies.emplace_back(*kept, Kind::kCopied);
  }
  for (const std::string& folder : search.paths.debug_dirs) {
    copies.emplace_back(folder + "/" + collected_path_of_list(life, format, search.origin),
                        Kind::kCollected);
    copies.emplace_back(folder + "/" + objects::collected_jit_path(path, search.origin),
                        Kind::kCopied);
  }
  if (!search.paths.symfs.empty()) copies.emplace_back(search.paths.symfs + path, Kind::kCopied);
  for (const auto& [copy, kind] : copies) {
    if (Fd fd = open_list(AT_FDCWD, copy, std::nullopt)) return {std::move(fd), copy, kind};
  }
  return open_original_list(life, format, process, search);
}

}  // namespace perfpipe::jit
