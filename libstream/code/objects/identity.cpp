#include "code/objects/identity.h"

#include <linux/fs.h>
#include <sys/ioctl.h>

#include "base/clock.h"

namespace perfpipe::objects {
namespace {

using Grade = Likeness::Grade;

// Some file systems, such as tmpfs and overlayfs, do not tell.
std::optional<u32> generation_of(const Fd& file) {
  long generation = 0;
  if (ioctl(file.get(), FS_IOC_GETVERSION, &generation) != 0) return std::nullopt;
  return static_cast<u32>(generation);
}

}  // namespace

bool has_changed_since(const struct stat& status, const Origin& origin,
                       std::optional<u64> mapped_at) {
  if (!origin.clocks) return false;
  // A map without a time was there when the recording began.
  const u64 moment = mapped_at ? origin.wall_time(*mapped_at).value_or(0) : origin.clocks->wall;
  return nanoseconds(status.st_ctim) > moment;
}

// Device numbers are left out: under btrfs and overlayfs, stat and the kernel's map disagree.
Likeness compare_by_inode(const Fd& file, const ObjectId& id, const Origin& origin,
                          std::optional<u64> mapped_at) {
  const struct stat status = file.status();
  if (id.inode && id.inode->number != status.st_ino) {
    return {Grade::kOtherInode, "it is another inode"};
  }
  const bool has_generation = id.inode && id.inode->generation != 0;
  const std::optional<u32> generation = has_generation ? generation_of(file) : std::nullopt;
  if (generation && *generation != static_cast<u32>(id.inode->generation)) {
    return {Grade::kOtherInode, "its inode number has been reused"};
  }
  if (!origin.clocks) return {Grade::kPossible, "the recording has no wall-clock time"};
  if (has_changed_since(status, origin, mapped_at)) {
    return {id.inode ? Grade::kRewritten : Grade::kOtherInode, "it changed after it was mapped"};
  }
  if (!id.inode) return {Grade::kPossible, "the recording has no inode for it"};
  // Images and installers give the same inode numbers to different files on different machines.
  if (!generation && !origin.is_this_host()) return {Grade::kPossible, "it has no generation"};
  return {Grade::kSame, "same inode, unchanged since it was mapped"};
}

}  // namespace perfpipe::objects
