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

// Where, in a folder that pbuildid collected, the files of an object without a build id are. The
// name stands for one object of one recording.
std::string unidentified_path(const ObjectId& id, const Origin& origin);
std::string collected_jit_path(const std::string& path, const Origin& origin);

// The ids that a recorded one may stand for, since perf used to pad short ones with zeros.
std::vector<BuildId> unpadded_forms(const BuildId& id);

}  // namespace perfpipe::objects
