#include "process/cgroups.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"

namespace perfpipe::process {
namespace {

// A cgroup's id is the inode number of its folder.
bool exists_here(u64 id, const std::string& path) {
  struct stat status {};
  return stat(("/sys/fs/cgroup" + path).c_str(), &status) == 0 && status.st_ino == id;
}

}  // namespace

std::string_view unit_in(std::string_view cgroup_path) {
  for (std::string_view name : split(cgroup_path, '/')) {
    take_prefix(name, "_");  // systemd escapes names that the kernel might want
    for (const std::string_view kind : {".service", ".scope", ".socket", ".mount", ".swap"}) {
      if (name.ends_with(kind)) return name;
    }
  }
  return {};
}

// Runtimes call a container's cgroup ID, or RUNTIME-ID.scope under systemd.
std::string_view container_in(std::string_view cgroup_path) {
  constexpr size_t kIdSize = 64;
  std::string_view innermost;
  for (std::string_view name : split(cgroup_path, '/')) {
    if (name.find("-conmon-") != name.npos) continue;  // the monitor is outside its container
    if (name.ends_with(".scope")) name = name.substr(0, name.rfind('.'));
    name.remove_prefix(name.find_last_of("-:") + 1);
    if (name.size() == kIdSize && from_hex(name)) innermost = name;
  }
  return innermost;
}

void Cgroups::note(const Cgroup& cgroup) {
  if (entries_.size() >= sweep_at_) sweep();
  entries_[cgroup.id] = {cgroup.path, std::string(unit_in(cgroup.path)),
                         std::string(container_in(cgroup.path))};
}

void Cgroups::name(Sample& sample) {
  const auto known = sample.cgroup ? entries_.find(*sample.cgroup) : entries_.end();
  if (known == entries_.end()) return;
  Entry& entry = known->second;
  entry.is_recent = true;
  sample.cgroup_path = entry.path;
  sample.unit = entry.unit;
  sample.container = entry.container;
}

void Cgroups::sweep() {
  boost::unordered::erase_if(entries_, [](auto& item) {
    return !std::exchange(item.second.is_recent, false) &&
           !exists_here(item.first, item.second.path);
  });
  sweep_at_ = entries_.size() + capacity_;
}

}  // namespace perfpipe::process
