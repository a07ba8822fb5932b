#pragma once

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
  ObjectId completed(ObjectId object, std::optional<u64> mapped_at) const;

 private:
  struct Entry {
    BuildId id;  // empty if there were several
    bool is_repeated = false;
  };

  bool was_replaced(const ObjectId& object, const Entry& entry, u64 mapped_at) const;

  const Recording& recording_;
  StringMap<Entry> by_path_;
};

}  // namespace perfpipe::objects
