#pragma once

#include <memory>

#include "base/log.h"
#include "code/jit/jit_table.h"
#include "code/objects/search_paths.h"
#include "event/record.h"
#include "process/table.h"

namespace perfpipe::jit {

struct Match {
  const JitFunction* function = nullptr;  // valid until its process is forgotten
  std::string_view path;                  // of the listing that has the function
  bool verified = false;
  std::string_view why;  // set if there is no function
};

// The perf maps and jitdumps of one recording's processes. A runtime may still be writing them, so
// they are read on as the recording's time advances.
class Listings {
 public:
  Listings(const objects::SearchPaths& paths, const Origin& origin, const Log& log)
      : paths_(paths), origin_(origin), log_(log) {}

  // A runtime announces its jitdump by mapping it. Other mappings are ignored.
  void note(const Mapping& mapping);
  void forget(i32 pid) { runtimes_.erase(pid); }

  Match find(const process::Process& process, Address address, std::optional<u64> time);

 private:
  struct Listing {
    ObjectId id;  // as the recording's host knew the file
    std::string found_at{};
    bool verified = false;
    u64 bytes_used = 0;
    u64 bytes_seen = 0;
    JitTable table{};
  };

  struct Runtime {
    std::deque<Listing> listings;  // a jitdump comes first, since it has times
    u64 next_refresh = 0;
  };

  Runtime& runtime_of(i32 pid);
  void refresh(Listing& listing, const process::Process& process);

  const objects::SearchPaths& paths_;
  const Origin& origin_;
  const Log& log_;
  HashMap<i32, std::unique_ptr<Runtime>> runtimes_;
};

}  // namespace perfpipe::jit
