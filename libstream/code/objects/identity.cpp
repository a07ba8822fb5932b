#include "code/objects/identity.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "code/elf/file.h"

namespace perfpipe::objects {
namespace {

using Grade = Likeness::Grade;

// Some file systems, such as tmpfs and overlayfs, do not tell, which gives 0.
u32 generation_of(const Fd& file) {
  long generation = 0;  // most file systems write an int
  return ioctl(file.get(), FS_IOC_GETVERSION, &generation) == 0 ? static_cast<u32>(generation) : 0;
}

BuildId build_id_of(const Fd& file) {
  const auto elf = elf::File::open(Fd(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)), "");
  return elf ? elf->build_id() : BuildId();
}

bool can_compare_generations(const Fd& file, const Inode& inode) {
  return inode.generation != 0 && generation_of(file) != 0;
}

// Device numbers can change with a reboot, so they count only where no generation decides.
Likeness compare_inodes(const Fd& file, const Inode& inode) {
  const struct stat status = file.status();
  if (status.st_ino != inode.number) return {Grade::kOtherInode, "it is another inode"};
  if (can_compare_generations(file, inode)) {
    if (generation_of(file) == static_cast<u32>(inode.generation)) return {Grade::kSame, ""};
    return {Grade::kOtherInode, "its inode number has been reused"};
  }
  // On btrfs and overlayfs, stat shows a made-up device that is not the one in the maps.
  const bool is_same_device =
      major(status.st_dev) == 0 || status.st_dev == makedev(inode.device_major, inode.device_minor);
  return is_same_device ? Likeness{Grade::kSame, ""}
                        : Likeness{Grade::kPossible, "it is on another device"};
}

bool is_mapped_file(const VerifiedFile& file, const ObjectId& id, std::optional<u64> mapped_at) {
  const auto is_later = [&](const timespec& time) {
    return mapped_at && nanoseconds(time) > *mapped_at;
  };
  if (id.build_id.empty()) {
    return id.inode && compare_inodes(file.fd, *id.inode).grade == Grade::kSame &&
           !is_later(file.status.st_ctim);
  }
  // A file that is being written again has its build id long before it is whole.
  const bool is_rewritten = is_later(file.status.st_ctim) && is_later(file.status.st_mtim);
  return !is_rewritten && build_id_of(file.fd).matches(id.build_id);
}

}  // namespace

bool has_changed_since(const struct stat& status, const Origin& origin,
                       std::optional<u64> mapped_at) {
  if (!origin.clocks) return false;
  // A map without a time was there when the recording began.
  const u64 moment = mapped_at ? origin.wall_time(*mapped_at).value_or(0) : origin.clocks->wall;
  return nanoseconds(status.st_ctim) > moment;
}

bool is_surely_inode(const Fd& file, const Inode& inode) {
  const bool has_real_device = major(file.status().st_dev) != 0;
  return compare_inodes(file, inode).grade == Grade::kSame &&
         (can_compare_generations(file, inode) || has_real_device);
}

// After a reboot the estimate is too late, which errs on the side of "not surely".
bool was_surely_written_since(const struct stat& status, std::optional<u64> mapped_at) {
  constexpr u64 kOffset = 1'000'000'000;
  constexpr u64 kTicksPerTickOfDrift = 2000;  // NTP slews a clock by at most 500 ppm
  return mapped_at && nanoseconds(status.st_mtim) > likely_wall_time({}, *mapped_at) + kOffset +
                                                        *mapped_at / kTicksPerTickOfDrift;
}

u64 likely_wall_time(const Origin& origin, u64 time) {
  return origin.wall_time(time).value_or(time + now(CLOCK_REALTIME) - now(CLOCK_MONOTONIC));
}

Likeness compare_by_inode(const Fd& file, const ObjectId& id, const Origin& origin,
                          std::optional<u64> mapped_at) {
  const Likeness inodes = id.inode
                              ? compare_inodes(file, *id.inode)
                              : Likeness{Grade::kPossible, "the recording has no inode for it"};
  if (inodes.grade == Grade::kOtherInode) return inodes;
  if (!origin.clocks) return {Grade::kPossible, "the recording has no wall-clock time"};
  if (has_changed_since(file.status(), origin, mapped_at)) {
    return {id.inode ? Grade::kRewritten : Grade::kOtherInode, "it changed after it was mapped"};
  }
  if (inodes.grade == Grade::kPossible) return inodes;
  // Images and installers give the same inode numbers to different files on different machines.
  if (!origin.is_this_host() && !can_compare_generations(file, *id.inode)) {
    return {Grade::kPossible, "it has no generation"};
  }
  return {Grade::kSame, "same inode, unchanged since it was mapped"};
}

std::optional<VerifiedFile> open_mapped_file(const Mapping& mapping, i32 tid,
                                             std::optional<u64> mapped_at) {
  const std::string& path = mapping.object.path;
  for (const std::string& candidate : {
           // This takes privileges, and a map that has not been split since.
           fmt::format("/proc/{}/map_files/{:x}-{:x}", tid, mapping.start, mapping.end()),
           fmt::format("/proc/{}/root{}", tid, path),
           fmt::format("/proc/{}/root{}", mapping.pid, path),
           fmt::format("/proc/{}/exe", tid),
           path,
       }) {
    VerifiedFile file{open_regular_file(candidate)};
    if (!file.fd) continue;
    file.status = file.fd.status();
    if (is_mapped_file(file, mapping.object, mapped_at)) return file;
  }
  return std::nullopt;
}

ObjectId completed_id(ObjectId id, const Fd& file) {
  id.build_id = build_id_of(file);
  if (id.inode) id.inode->generation = generation_of(file);
  return id;
}

}  // namespace perfpipe::objects
