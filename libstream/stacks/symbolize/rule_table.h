#pragma once

#include <vector>

#include "stacks/symbolize/direct_calls.h"
#include "stacks/track/machine.h"

namespace perfpipe::symbolize {

// From run-time addresses to sites and their rules. A site's rule is worked out once.
class RuleTable final : public unwind::RuleSource {
 public:
  RuleTable(track::Machine& machine, sites::SiteTable& sites)
      : machine_(machine), sites_(sites), calls_(sites), recent_(kRecentCount) {}

  // User addresses are those of this sample's process from now on.
  void look_at(const Sample& sample) {
    view_ = machine_.view_of(sample);
    version_ = view_.version();
  }
  const track::Machine::View& view() const { return view_; }

  const unwind::Rule& rule_at(unwind::CodeAddress address) override {
    const u64 tag = tag_of(version_, false, address);
    Recent& recent = slot_of(address);
    if (recent.ip == address.ip && recent.tag == tag) return *recent.rule;
    return find_user_rule(address, tag);
  }

  SiteId kernel_site_at(unwind::CodeAddress address) {
    const u64 tag = tag_of(machine_.kernel().layout() + 1, true, address);
    Recent& recent = slot_of(address);
    if (recent.ip != address.ip || recent.tag != tag) {
      recent = {address.ip, tag, &rule_of(machine_.kernel().site_at(address))};
    }
    return recent.rule->site;
  }

  const CfiRow* spare_row(const unwind::Rule& rule) override;
  bool starts_stack(const unwind::Rule& rule) override {
    return role_of(rule.site) != sites::Role::kOrdinary;
  }
  bool is_call_to(const unwind::Rule& caller, const unwind::Rule& callee) override;
  bool are_in_one_function(const unwind::Rule& a, const unwind::Rule& b) override {
    return calls_.are_in_one_function(a.site, b.site);
  }
  std::span<const i64> calls_in_callee(const unwind::Rule& caller) override;
  SiteId with_gap(SiteId site) override;

  // A site that is marked with a gap has the rule of the plain one.
  const unwind::Rule& rule_of(SiteId site);
  sites::Role role_of(SiteId site);
  DirectCalls& calls() { return calls_; }

 private:
  // A direct-mapped cache of addresses spares nearly every search of an address space.
  struct Recent {
    Address ip = 0;
    u64 tag = 0;
    const unwind::Rule* rule = nullptr;
  };
  static constexpr size_t kRecentCount = 16384;

  static u64 tag_of(u64 version, bool is_kernel, unwind::CodeAddress address) {
    return version << 2 | u64{is_kernel} << 1 | u64{address.interrupted};
  }
  Recent& slot_of(unwind::CodeAddress address) {
    return recent_[scrambled(address.ip) % kRecentCount];
  }
  const unwind::Rule& find_user_rule(unwind::CodeAddress address, u64 tag);

  track::Machine& machine_;
  sites::SiteTable& sites_;
  DirectCalls calls_;
  track::Machine::View view_;
  u64 version_ = 0;  // of that view
  std::vector<Recent> recent_;
  StableVector<unwind::Rule> rules_;
  sites::BySite<unwind::Rule*> rule_by_site_;
  sites::BySite<std::optional<sites::Role>> roles_;
  sites::BySite<std::optional<SiteId>> with_gap_;
  HashMap<SiteId, std::unique_ptr<const CfiRow>> spare_rows_;
  HashMap<SiteId, std::vector<i64>> calls_in_callees_;
};

}  // namespace perfpipe::symbolize
