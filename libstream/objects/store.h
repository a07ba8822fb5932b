#pragma once

#include <optional>
#include <string>

#include "base/fd.h"
#include "event/object_id.h"
#include "event/origin.h"

namespace perfpipe::objects {

enum class JitFormat : u8 { kPerfMap, kJitdump };

// The private, size-capped folder where pcap-rec keeps what ran, so that it can be named after a
// rebuild, a deletion or the end of a container.
class Store {
 public:
  // Under $XDG_CACHE_HOME, else ~/.cache. Creates nothing until something is kept.
  static Store of_user();

  // The path of the kept copy of an object or of the vDSO. One without a build id is found only
  // for the recording that kept it.
  std::optional<std::string> find(const ObjectId& id, const Origin& origin,
                                  std::optional<u64> mapped_at) const;
  // `pid` is as the recording gives it.
  std::optional<std::string> find_jit_file(JitFormat format, i32 pid, const Origin& origin) const;
};

}  // namespace perfpipe::objects
