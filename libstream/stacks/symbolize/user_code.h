#pragma once

#include <array>
#include <memory>

#include "base/hash.h"
#include "process/table.h"
#include "stacks/symbolize/build_id_table.h"
#include "stacks/symbolize/image.h"
#include "stacks/symbolize/jit_code.h"

namespace perfpipe::symbolize {

// From a process's run-time addresses to sites.
class UserCode {
  struct Cache;

 public:
  // One process at one moment.
  class View final : public unwind::RuleSource {
   public:
    Site& site_at(unwind::CodeAddress address);
    const unwind::Rule& rule_at(unwind::CodeAddress address) override { return site_at(address); }
    // Between an exec and the new program's first instruction, the user registers are the old
    // one's.
    bool may_be_in_exec() const;

   private:
    friend UserCode;
    View(UserCode& code, const process::Process& process, Cache& cache, std::optional<u64> time)
        : code_(code), process_(process), cache_(cache), time_(time) {}

    UserCode& code_;
    const process::Process& process_;
    Cache& cache_;
    std::optional<u64> time_;
  };

  UserCode(const Settings& settings, const Origin& origin, const BuildIdTable& build_ids,
           objects::Finder& finder, SiteTable& sites, const Log& log);

  void note(const Record& record) { jit_.note(record); }
  void forget(i32 pid);

  View view(const process::Process& process, std::optional<u64> time);
  Image& image_of(const ObjectId& object, std::optional<u64> mapped_at, i32 pid);
  JitCode& jit() { return jit_; }

 private:
  struct Cache {
    u64 layout = 0;
    u64 number = 0;  // from 1, and new whenever the layout changes
    bool has_run = false;
    ByInterruption<HashMap<Address, Site*>> sites;
    HashMap<Address, Image*> images;  // by the start of their region
  };

  // Of any process. Looking here first spares most searches.
  struct Recent {
    Address ip = 0;
    u64 tag = 0;  // the number of its cache, and whether it was interrupted
    Site* site = nullptr;
  };
  static constexpr size_t kRecentCount = 4096;

  Site& look_up(const View& view, unwind::CodeAddress address, Recent& recent, u64 tag);
  Site& find_site(const View& view, unwind::CodeAddress address);

  const Settings& settings_;
  const Origin& origin_;
  const BuildIdTable& build_ids_;
  objects::Finder& finder_;
  SiteTable& sites_;
  JitCode jit_;
  ByInterruption<Site*> unmapped_;
  HashMap<i32, Cache> caches_;
  u64 cache_count_ = 0;
  std::array<Recent, kRecentCount> recent_{};
  StringMap<std::unique_ptr<Image>> images_;
};

inline Site& UserCode::View::site_at(unwind::CodeAddress address) {
  const u64 tag = cache_.number << 1 | u64{address.interrupted};
  Recent& recent = code_.recent_[scrambled(address.ip) % kRecentCount];
  if (recent.ip == address.ip && recent.tag == tag) return *recent.site;
  return code_.look_up(*this, address, recent, tag);
}

inline bool UserCode::View::may_be_in_exec() const {
  return process_.has_execed && !cache_.has_run;
}

}  // namespace perfpipe::symbolize
