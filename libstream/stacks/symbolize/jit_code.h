#pragma once

#include <memory>

#include "base/hash.h"
#include "base/log.h"
#include "code/jit/jit_table.h"
#include "code/objects/store.h"
#include "event/origin.h"
#include "process/table.h"
#include "stacks/symbolize/settings.h"
#include "stacks/symbolize/site.h"

namespace perfpipe::symbolize {

// Code generated at run time, named from each process's jitdump or perf map. What an address means
// changes with time, so these sites are named as they are made.
class JitCode {
 public:
  JitCode(const Settings& settings, const Origin& origin, SiteTable& sites, const Log& log)
      : settings_(settings), origin_(origin), sites_(sites), log_(log) {}

  // A runtime announces its jitdump by mapping it.
  void note(const Record& record);
  void forget(i32 pid) { runtimes_.erase(pid); }
  bool has_jitdump(i32 pid) const;

  Site& site_at(const process::Process& process, const ObjectId& memory,
                unwind::CodeAddress address, std::optional<u64> time);

 private:
  // One file of names, which grows while a live pipeline reads it.
  struct Listing {
    objects::JitFormat format;
    std::string path;  // as the recording's host knew it
    std::optional<Inode> inode{};
    std::string found_at{};
    bool verified = false;
    u64 bytes_used = 0;
    u64 bytes_seen = 0;
    jit::JitTable table{};
  };

  struct Runtime {
    std::deque<Listing> listings;  // the better first
    std::optional<u64> next_refresh;
    // By address and by function, or for an unnamed site by address and reason.
    ByInterruption<HashMap<std::pair<Address, const void*>, Site*>> sites;
  };

  Runtime& runtime_of(i32 pid);
  void refresh(Runtime& runtime, const process::Process& process, std::optional<u64> time);
  Fd open(Listing& listing, const process::Process& process);
  bool could_be_from(const Listing& listing, const struct stat& status,
                     const process::Process& process) const;

  const Settings& settings_;
  const Origin& origin_;
  SiteTable& sites_;
  const Log& log_;
  objects::Store store_ = objects::Store::of_user();
  HashMap<i32, std::unique_ptr<Runtime>> runtimes_;
};

}  // namespace perfpipe::symbolize
