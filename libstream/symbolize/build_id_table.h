#pragma once

#include "base/hash.h"
#include "event/record.h"

namespace perfpipe::symbolize {

// The build ids that a recording lists by path, for maps that carry none.
class BuildIdTable {
 public:
  void note(const Record& record) {
    if (record.type == "header") by_path_.clear();
    for (const BuildIdEntry& entry : BuildIdEntry::from(record)) {
      if (entry.mode == CpuMode::kGuestKernel || entry.mode == CpuMode::kGuestUser) continue;
      const auto [known, is_new] = by_path_.try_emplace(entry.object.path, entry.object.build_id);
      // With two builds at one path, the table cannot say which one a map was.
      if (!is_new && !known->second.matches(entry.object.build_id)) known->second = {};
    }
  }

  ObjectId completed(ObjectId object) const {
    const auto known = by_path_.find(object.path);
    if (object.build_id.empty() && known != by_path_.end()) object.build_id = known->second;
    return object;
  }

 private:
  StringMap<BuildId> by_path_;
};

}  // namespace perfpipe::symbolize
