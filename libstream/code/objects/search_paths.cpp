#include "code/objects/search_paths.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/hash.h"

namespace perfpipe::objects {

std::vector<std::string> SearchPaths::build_id_places(const BuildId& id,
                                                      const std::string& root) const {
  if (id.empty()) return {};
  std::vector<std::string> trees = debug_dirs;
  for (const std::string& prefix : {symfs, root}) {
    if (!prefix.empty()) trees.push_back(prefix + "/usr/lib/debug");
  }
  if (!symfs.empty()) trees.push_back(symfs + "/.debug");
  trees.emplace_back("/usr/lib/debug");
  trees.emplace_back("/usr/lib");  // where an RPM links each of its binaries
  if (const char* cache = std::getenv("PERF_BUILDID_DIR")) trees.emplace_back(cache);
  if (const char* home = std::getenv("HOME")) trees.push_back(fmt::format("{}/.debug", home));
  std::vector<std::string> places;
  for (const std::string& tree : trees) {
    for (const BuildId& form : unpadded_forms(id)) {
      places.push_back(fmt::format("{}/{}", tree, build_id_path(form)));
    }
  }
  return places;
}

std::string build_id_path(const BuildId& id) { return ".build-id/" + id.hex().insert(2, "/"); }

std::string unidentified_path(const ObjectId& id, const Origin& origin) {
  // The time is rounded as jq would round it.
  const auto start = static_cast<double>(origin.clocks ? origin.clocks->wall : 0);
  const std::string identity = fmt::format("{} {} {}", origin.hostname, start, id.key());
  return fmt::format(".no-build-id/{:016x}", hash_bytes(identity));
}

std::string collected_jit_path(const std::string& path, const Origin& origin) {
  return unidentified_path({path, {}, {}}, origin) + "/jit";
}

std::vector<BuildId> unpadded_forms(const BuildId& id) {
  std::vector<BuildId> forms = {id};
  const Bytes bytes = id.bytes();
  for (const size_t size : {16, 8}) {  // MD5 and UUID; lld's "fast"
    if (bytes.size() > size && bytes.find_first_not_of('\0', size) == Bytes::npos) {
      forms.emplace_back(bytes.substr(0, size));
    }
  }
  return forms;
}

}  // namespace perfpipe::objects
