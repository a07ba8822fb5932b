#include "code/objects/build_id_table.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "code/objects/identity.h"

namespace perfpipe::objects {

void BuildIdTable::note(const BuildIdList& list) {
  for (const auto& [mode, object] : list.entries) {
    if (mode == CpuMode::kGuestKernel || mode == CpuMode::kGuestUser) continue;
    if (mode == CpuMode::kKernel) note_module(object);
    const auto [known, is_new] = by_path_.try_emplace(object.path, Entry{object.build_id});
    if (is_new) continue;
    known->second.is_repeated = true;
    if (!known->second.id.matches(object.build_id)) known->second.id = {};
  }
}

void BuildIdTable::note_module(const ObjectId& module) {
  const std::string name = module.module_name();
  if (!name.empty() && !module.build_id.empty()) modules_by_id_[module.build_id.hex()].insert(name);
}

bool BuildIdTable::is_shared(const BuildId& id) const {
  const auto modules = modules_by_id_.find(id.hex());
  return modules != modules_by_id_.end() && modules->second.size() > 1;
}

ObjectId BuildIdTable::completed(ObjectId object, std::optional<u64> mapped_at) const {
  const auto known = by_path_.find(object.path);
  if (object.build_id.empty() && known != by_path_.end() &&
      !was_replaced(object, known->second, mapped_at.value_or(0))) {
    object.build_id = known->second.id;
  }
  if (is_shared(object.build_id)) object.build_id = {};
  return object;
}

bool BuildIdTable::was_replaced(const ObjectId& object, const Entry& entry, u64 mapped_at) const {
  const Origin& origin = recording_.origin();
  struct stat now {};
  if (!object.inode || !origin.is_this_host() || stat(object.path.c_str(), &now) != 0) return false;
  // Another device is another view of the path, such as a container's.
  if (now.st_dev != makedev(object.inode->device_major, object.inode->device_minor)) return false;
  const u64 written = nanoseconds(now.st_mtim);
  const bool written_meanwhile =
      written > likely_wall_time(origin, mapped_at) &&
      written < likely_wall_time(origin, recording_.last_sample_time().value_or(0));
  return now.st_ino != object.inode->number && (entry.is_repeated || written_meanwhile);
}

}  // namespace perfpipe::objects
