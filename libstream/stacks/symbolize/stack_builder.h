#pragma once

#include <vector>

#include "event/sample.h"
#include "stacks/symbolize/kernel_code.h"
#include "stacks/symbolize/summary.h"
#include "stacks/symbolize/user_code.h"

namespace perfpipe::symbolize {

// Puts a sample's call chain and stack copy together into one stack of physical frames, and judges
// whether it is whole.
class StackBuilder {
 public:
  StackBuilder(KernelCode& kernel, SiteTable& sites, Tally& tally, const Log& log);

  // Learns how long a chain each event allows.
  void note(const Record& record);

  // Sets the sample's `stack`, valid until the next call, and `truncated`.
  void build(Sample& sample, UserCode::View user);

 private:
  struct Chain {
    std::span<const u64> user;
    size_t length = 0;  // in addresses
    bool lacks_deferred_part = false;
  };

  Chain add_all_but_user_part(const Sample& sample);
  void add_foreign_part(CpuMode mode, std::span<const u64> addresses);
  std::optional<Cut> add_user_part(const Sample& sample, const Chain& chain, UserCode::View& user);
  std::optional<Cut> unwind(const unwind::Architecture& architecture, const Sample& sample,
                            const Chain& chain, UserCode::View& user);
  void follow(std::span<const u64> chain, UserCode::View& user);
  bool ends_at_root();
  bool is_at_limit(const Sample& sample, const Chain& chain) const;
  void add(Address ip, const Site& site) { stack_.emplace_back() = {ip, &site}; }

  KernelCode& kernel_;
  Tally& tally_;
  const Log& log_;
  ByInterruption<Site*> guest_;
  StringMap<u64> chain_limits_;
  u64 least_chain_limit_;
  u64 count_ = 1;  // of the sample at hand
  std::vector<StackEntry> stack_;
  std::vector<unwind::Step> unwound_;
};

}  // namespace perfpipe::symbolize
