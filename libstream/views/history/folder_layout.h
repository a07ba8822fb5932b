// A folder holds day=DATE/host=NAME/hour=HH/START-ID-CHAIN-PLACE.json.zst, by UTC. DuckDB and its
// like take such parts of a path for columns.
#pragma once

#include <filesystem>
#include <functional>

#include "views/history/query.h"

namespace perfpipe::history {

namespace fs = std::filesystem;

struct StoredFile {
  u64 start_ms = 0;
  std::string id;
  std::string chain;
  u64 place = 0;  // in its chain, from 0
  fs::path path = {};

  std::string name() const;
};

using Chain = std::vector<StoredFile>;

fs::path hour_folder(const fs::path& root, const Entry& entry);
// This gives the chains in one hour's folder, each in order.
std::vector<Chain> chains_in(const fs::path& hour);
// This gives the folders of the hours that may hold what the query asks for.
std::vector<fs::path> hour_folders(const fs::path& root, const Query& query);
// The result is empty if the folder is missing.
std::vector<fs::path> children_of(const fs::path& folder);

}  // namespace perfpipe::history
