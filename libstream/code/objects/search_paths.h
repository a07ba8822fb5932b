#pragma once

#include <string>
#include <vector>

#include "base/build_id.h"
#include "event/object_id.h"
#include "event/origin.h"

namespace perfpipe::objects {

struct SearchPaths {
  std::string symfs;
  std::vector<std::string> debug_dirs;
  bool use_debuginfod = true;  // and then only if DEBUGINFOD_URLS names a server

  // Each "TREE/.build-id/xx/rest" that may belong to `id`: in the debug folders, under the symfs,
  // in the system's folders and in perf's cache. `root` is that of a process, or empty.
  std::vector<std::string> build_id_places(const BuildId& id, const std::string& root = {}) const;
};

// ".build-id/xx/rest"
std::string build_id_path(const BuildId& id);

// In a collected folder, the files of an object without a build id are under this path. The
// name stands for one object of one recording.
std::string unidentified_path(const ObjectId& id, const Origin& origin);
std::string collected_jit_path(const std::string& path, const Origin& origin);

// This holds for "[vdso32]" and its like too, which ObjectId::is_vdso leaves out.
inline bool is_vdso_of_any_abi(std::string_view path) { return path.starts_with("[vdso"); }

// A recorded id may stand for several, since perf used to pad short ones with zeros.
std::vector<BuildId> unpadded_forms(const BuildId& id);

}  // namespace perfpipe::objects
