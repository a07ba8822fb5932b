#pragma once

#include <vector>

#include "event/sink.h"
#include "stacks/symbolize/rule_table.h"
#include "stacks/symbolize/summary.h"
#include "stacks/unwind/architecture.h"

namespace perfpipe::symbolize {

// The second stage. It puts a sample's call chain and stack copy together into one list of sites,
// and judges whether that is whole.
class Unwind final : public Stage {
 public:
  Unwind(const Recording& recording, track::Machine& machine, const sites::SiteTable& sites,
         Summary& summary, const Log& log, Sink& next);

  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  struct Chain {
    std::span<const u64> user;
    size_t length = 0;  // in addresses
    bool lacks_deferred_part = false;
  };

  std::optional<Cut> adopt(const Sample& sample);
  std::optional<Cut> build(const Sample& sample);
  Chain add_kernel_and_guest_parts(const Sample& sample);
  void add_part(CpuMode mode, std::span<const u64> addresses);
  std::optional<Cut> add_user_part(const Sample& sample, const Chain& chain);
  std::optional<Cut> walk(const unwind::Architecture& architecture, const Sample& sample,
                          const Chain& chain);
  void explain(const Sample& sample, size_t first, unwind::Ending ending);
  void follow(std::span<const u64> chain, u64 count);
  bool ends_at_root();
  bool is_at_limit(const Sample& sample, const Chain& chain);

  const Recording& recording_;
  track::Machine& machine_;
  const sites::SiteTable& sites_;
  Summary& summary_;
  const Log& log_;
  RuleTable rules_;
  HashMap<SiteId, u64> chains_broken_;  // by the lack of a frame pointer there
  std::vector<SiteEntry> stack_;
};

}  // namespace perfpipe::symbolize
