#pragma once

#include <gelf.h>

#include <vector>

#include "base/hash.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {

// perf reads a binary's unwind tables through the maps that hold them. Asked for those, the kernel
// would report every allocation and every data file too. So they are worked out from the binary.
class DataSegments {
 public:
  // These are the maps that a loader makes along with this map of code.
  std::vector<ProcMap> around(const Mapping& code, i32 tid);

 private:
  const std::vector<GElf_Phdr>& segments_of(const Mapping& code, i32 tid);

  StringMap<std::vector<GElf_Phdr>> segments_;  // by the object's key
};

}  // namespace perfpipe::recorder
