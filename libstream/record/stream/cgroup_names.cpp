#include "record/stream/cgroup_names.h"

#include <sys/stat.h>

#include <filesystem>

#include "record/host/system.h"

namespace perfpipe::recorder {
namespace {

constexpr size_t kCgroupsInGeneration = 4096;

// A cgroup's number is the inode of its folder.
void add_cgroups(const std::string& root, const std::string& path,
                 HashMap<u64, std::string>& paths) {
  struct stat status {};
  if (stat((root + path).c_str(), &status) != 0) return;
  paths.try_emplace(status.st_ino, path.empty() ? "/" : path);
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(root + path, gone); entry != end(entry);
       entry.increment(gone)) {
    if (entry->is_directory(gone))
      add_cgroups(root, path + '/' + entry->path().filename().string(), paths);
  }
}

}  // namespace

void CgroupNames::note(const RawRecord& cgroup) {
  if (++made_count_ % kCgroupsInGeneration == 0) {
    older_paths_ = std::exchange(paths_, {});
    written_.clear();
  }
  const char* body = &cgroup.bytes[RawRecord::kHeaderSize];
  paths_.insert_or_assign(load<u64>(body), body + sizeof(u64));
}

void CgroupNames::introduce(const RawRecord& sample, u64 event_id, perfdata::Writer& writer) {
  const u64 id = load<u64>(&sample.bytes[sample.bytes.size() - sizeof(u64)]);  // the last field
  if (!written_.insert(id).second) return;
  if (path_of(id) == nullptr) add_existing();
  if (const std::string* path = path_of(id)) {
    writer.cgroup(id, *path, {.time = time_of(sample), .event_id = event_id});
  }
}

const std::string* CgroupNames::path_of(u64 id) {
  for (const auto* paths : {&paths_, &older_paths_}) {
    if (const auto found = paths->find(id); found != paths->end()) return &found->second;
  }
  return nullptr;
}

void CgroupNames::add_existing() {
  if (const auto root = cgroup_root()) add_cgroups(*root, "", paths_);
}

}  // namespace perfpipe::recorder
