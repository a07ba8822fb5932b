#include "record/capture/mapped_object.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "code/elf/file.h"

namespace perfpipe::capture {
namespace {

bool has_inode(const objects::VerifiedFile& file, const Inode& inode) {
  const dev_t device = file.status.st_dev;
  // On btrfs and overlayfs, stat shows a made-up device that is not the one in the maps.
  const bool same_device =
      major(device) == 0 || device == makedev(inode.device_major, inode.device_minor);
  if (!same_device || file.status.st_ino != inode.number) return false;
  const u64 generation = generation_of(file.fd);
  return generation == 0 || inode.generation == 0 || generation == inode.generation;
}

bool is_the_object(const objects::VerifiedFile& file, const ObjectId& id,
                   std::optional<u64> mapped_at) {
  const auto is_later = [&](const timespec& time) {
    return mapped_at && nanoseconds(time) > *mapped_at;
  };
  if (id.build_id.empty()) {
    return id.inode && has_inode(file, *id.inode) && !is_later(file.status.st_ctim);
  }
  // A file that is being written again has its build id long before it is whole.
  const bool is_rewritten = is_later(file.status.st_ctim) && is_later(file.status.st_mtim);
  return !is_rewritten && build_id_of(file.fd).matches(id.build_id);
}

}  // namespace

std::optional<objects::VerifiedFile> open_mapped_object(const Mapping& mapping, i32 tid,
                                                        std::optional<u64> mapped_at) {
  const std::string& path = mapping.object.path;
  for (const std::string& candidate : {
           // This takes privileges, and a map that has not been split since.
           fmt::format("/proc/{}/map_files/{:x}-{:x}", tid, mapping.start,
                       mapping.start + mapping.size),
           fmt::format("/proc/{}/root{}", tid, path),
           fmt::format("/proc/{}/root{}", mapping.pid, path),
           fmt::format("/proc/{}/exe", tid),
           path,
       }) {
    objects::VerifiedFile file{open_regular_file(candidate)};
    if (!file.fd) continue;
    file.status = file.fd.status();
    if (is_the_object(file, mapping.object, mapped_at)) return file;
  }
  return std::nullopt;
}

BuildId build_id_of(const Fd& file) {
  const auto elf = elf::File::open(Fd(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)), "");
  return elf ? elf->build_id() : BuildId();
}

u64 generation_of(const Fd& file) {
  long generation = 0;  // most file systems write an int
  return ioctl(file.get(), FS_IOC_GETVERSION, &generation) == 0 ? static_cast<u32>(generation) : 0;
}

}  // namespace perfpipe::capture
