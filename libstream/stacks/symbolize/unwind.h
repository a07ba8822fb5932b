#pragma once

#include <vector>

#include "event/sink.h"
#include "stacks/symbolize/mender.h"
#include "stacks/symbolize/rule_table.h"
#include "stacks/symbolize/summary.h"
#include "stacks/unwind/architecture.h"

namespace perfpipe::symbolize {

// The second stage. It puts a sample's call chain and stack copy together into one list of sites,
// and judges whether that is whole.
class Unwind final : public Stage {
 public:
  Unwind(const Recording& recording, track::Machine& machine, sites::SiteTable& sites,
         Summary& summary, const Log& log, Sink& next);

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  struct Chain {
    std::span<const u64> user;
    size_t length = 0;  // in addresses
    bool lacks_deferred_part = false;
  };

  // Where a stack falls short, and why.
  struct Flaw {
    Cause cause;
    const ObjectId* object = &kNoObject;
  };

  std::optional<Flaw> adopt(const Sample& sample);
  std::optional<Flaw> build(const Sample& sample);
  Chain add_kernel_and_guest_parts(const Sample& sample);
  void add_part(CpuMode mode, std::span<const u64> addresses);
  std::optional<Flaw> add_user_part(const Sample& sample, const Chain& chain);
  std::optional<Flaw> walk(const unwind::Architecture& architecture, const Sample& sample,
                           const Chain& chain, Address ip);
  std::optional<Flaw> follow(const Sample& sample, const Chain& chain);
  const unwind::Rule* add_caller_from_link(const Sample& sample);
  void explain(const Sample& sample, size_t first, unwind::Ending ending);
  bool move_to_exact_leaf(const Sample& sample);
  Cause cause_of(const unwind::Outcome& outcome, const Sample& sample, const Chain& chain);
  Cause cause_of_short_copy(u64 bytes_needed, bool keeps_frame_pointer) const;
  u64 chain_limit(const Sample& sample) const;
  void fill_gaps();
  const unwind::Rule* outermost_gap();
  Cause cause_of_gap(const unwind::Rule& rule, const Sample& sample);
  void count(const Flaw& flaw, const Sample& sample);
  bool ends_at_root();
  bool is_at_limit(const Sample& sample, const Chain& chain);

  const Recording& recording_;
  track::Machine& machine_;
  const sites::SiteTable& sites_;
  Summary& summary_;
  const Log& log_;
  RuleTable rules_;
  Mender mender_;
  std::array<HashMap<const ObjectId*, u64>, kCauseCount> flaws_;  // samples, by Cause
  u64 copy_size_ = 0;                                             // the most that was asked for
  bool has_other_recorder_ = false;                               // than pcap-rec
  std::vector<SiteEntry> stack_;
  // The stack's outermost gap tells most of how the code was built.
  const unwind::Rule* gap_ = nullptr;
};

}  // namespace perfpipe::symbolize
