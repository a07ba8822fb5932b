#include "code/objects/eviction.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/clock.h"
#include "base/file_watch.h"

namespace perfpipe::objects {
namespace {

namespace fs = std::filesystem;

struct Resident {
  fs::path path;
  struct stat status;
  Worth worth = Worth::kOnlyCopy;
};

Worth worth_of(const Resident& resident) {
  const fs::path extension = resident.path.extension();
  if (extension == ".map" || extension == ".dump" || extension == ".versions")
    return Worth::kListing;
  struct stat source {};
  const bool is_spare =
      stat((resident.path.native() + std::string(kSourceSuffix)).c_str(), &source) == 0 &&
      is_same_version(source, resident.status);
  return is_spare ? Worth::kSpareCopy : Worth::kOnlyCopy;
}

std::vector<Resident> residents_of(const std::string& folder) {
  std::vector<Resident> residents;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    Resident resident{entry.path(), {}};
    if (lstat(entry.path().c_str(), &resident.status) == 0 && S_ISREG(resident.status.st_mode)) {
      residents.push_back(std::move(resident));
    }
  }
  return residents;
}

// The link from a copy's build id goes with it.
void remove_with_links(const fs::path& path) {
  std::error_code error;
  const std::string name = path.filename();
  const fs::path by_id = path.parent_path() / name.substr(0, name.find('-'));
  if (fs::read_symlink(by_id, error) == name) fs::remove(by_id, error);
  fs::remove(path, error);
  fs::remove(path.native() + std::string(kSourceSuffix), error);
}

}  // namespace

u64 size_on_disk(u64 size) {
  constexpr u64 kBlockSize = 4096;
  return (size / kBlockSize + 1) * kBlockSize;
}

std::optional<u64> evict_for(Newcomer newcomer, const std::string& folder, u64 capacity,
                             const HashSet<std::string>& in_use) {
  std::vector<Resident> residents = residents_of(folder);
  u64 used = size_on_disk(newcomer.size);
  for (const Resident& resident : residents) used += size_on_disk(resident.status.st_size);
  if (used <= capacity) return used;

  u64 listed = 0;
  for (Resident& resident : residents) {
    resident.worth = worth_of(resident);
    if (resident.worth == Worth::kListing) listed += size_on_disk(resident.status.st_size);
  }
  std::ranges::sort(residents, {}, [](const Resident& resident) {
    return std::pair(resident.worth, nanoseconds(resident.status.st_atim));
  });
  std::vector<fs::path> leaving;
  for (const auto& [path, status, worth] : residents) {
    if (used <= capacity) break;
    if (worth >= newcomer.worth && in_use.contains(path.filename().native())) continue;
    if (worth == Worth::kListing) {
      if (newcomer.worth != Worth::kListing && listed <= capacity / 2) break;
      listed -= size_on_disk(status.st_size);
    }
    used -= size_on_disk(status.st_size);
    leaving.push_back(path);
  }
  if (used > capacity) return std::nullopt;
  std::ranges::for_each(leaving, remove_with_links);
  return used;
}

}  // namespace perfpipe::objects
