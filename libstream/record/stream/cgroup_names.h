#pragma once

#include <string>

#include "base/hash.h"
#include "formats/perfdata/writer.h"
#include "record/events/layout.h"

namespace perfpipe::recorder {

// A sample has only the number of its cgroup. This writes the path before the first such sample,
// so the stream names no cgroup that it does not sample.
class CgroupNames {
 public:
  // The kernel reports each cgroup that is made, and it may be gone before it can be looked up.
  void note(const RawRecord& cgroup);
  void introduce(const RawRecord& sample, u64 event_id, perfdata::Writer& writer);
  // This is for a reader that knows nothing yet.
  void start_over() { written_.clear(); }

 private:
  const std::string* path_of(u64 id);
  void add_existing();

  HashSet<u64> written_;
  // Nothing reports that a cgroup has gone, so paths age instead.
  HashMap<u64, std::string> paths_;
  HashMap<u64, std::string> older_paths_;
  size_t made_count_ = 0;
};

}  // namespace perfpipe::recorder
