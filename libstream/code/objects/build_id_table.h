#pragma once

#include <set>

#include "base/hash.h"
#include "event/recording.h"

namespace perfpipe::objects {

// The build ids that a recording lists by path, for maps that carry none.
//
// perf makes this list as it finishes, from whatever lies at each path by then. So where there are
// signs that a file was replaced during the recording, its entry is not believed.
class BuildIdTable {
 public:
  explicit BuildIdTable(const Recording& recording) : recording_(recording) {}

  void note(const BuildIdList& list);
  // Some versions of perf give every module the id of the first. A shared id identifies none.
  void note_module(const ObjectId& module);
  bool is_shared(const BuildId& id) const;
  ObjectId completed(ObjectId object, std::optional<u64> mapped_at) const;

 private:
  struct Entry {
    BuildId id;  // empty if there were several
    bool is_repeated = false;
  };

  bool was_replaced(const ObjectId& object, const Entry& entry, u64 mapped_at) const;

  const Recording& recording_;
  StringMap<Entry> by_path_;
  StringMap<std::set<std::string>> modules_by_id_;
};

}  // namespace perfpipe::objects
