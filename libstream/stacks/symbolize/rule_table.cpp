#include "stacks/symbolize/rule_table.h"

#include <algorithm>

namespace perfpipe::symbolize {

const unwind::Rule& RuleTable::find_user_rule(unwind::CodeAddress address, u64 tag) {
  const track::Place place = view_.place_of(address);
  const bool is_new = rule_by_site_[place.site] == nullptr;
  const unwind::Rule& rule = rule_of(place.site);
  if (is_new && rule.is_planted) {
    // The byte before the address belongs to other code.
    const SiteId first_byte = view_.place_of({address.ip, true}).site;
    rule_by_site_[place.site]->site = first_byte;
    rule_by_site_[place.site]->is_interrupted = true;
  }
  if (place.is_stable) slot_of(address) = {address.ip, tag, &rule};
  return rule;
}

const unwind::Rule& RuleTable::rule_of(SiteId id) {
  unwind::Rule*& rule = rule_by_site_[id];
  if (rule == nullptr) {
    const sites::Site& site = sites_[id];
    rule = &rules_.emplace_back(site.rules != nullptr ? site.rules->rule_of(site.frame)
                                                      : unwind::Rule());
    rule->site = id;
    rule->object = site.frame.object;
    rule->is_interrupted = site.frame.interrupted;
    rule->has_plain_row = !rule->is_root() && !rule->is_signal_frame();
    rule->is_mapped = site.frame.dso_off.has_value();
    rule->is_generated = site.frame.jit;
    rule->has_live_link |=
        site.frame.interrupted && rule->row && unwind::leaves_link_in_register(*rule->row);
    if (site.frame.jit && site.frame.interrupted && site.symbols != nullptr && !rule->row) {
      constexpr u64 kLongestPrologue = 64;
      rule->is_past_prologue = site.symbols->name(site.frame).off > kLongestPrologue;
    }
    // Its file is not at hand, but it is known to enter the kernel without a frame.
    if (site.frame.object->path == "[vdso32]") {
      rule->frame_pointer = unwind::FramePointer::kNotKept;
      rule->has_only_chains = true;
    }
  }
  return *rule;
}

const CfiRow* RuleTable::spare_row(const unwind::Rule& rule) {
  const auto [known, is_new] = spare_rows_.try_emplace(rule.site);
  const sites::Site& site = sites_[rule.site];
  if (is_new && site.rules != nullptr && rule.frame_pointer != unwind::FramePointer::kStale) {
    const auto row = site.rules->spare_row(site.frame);
    if (row) known->second = std::make_unique<const CfiRow>(*row);
  }
  return known->second.get();
}

bool RuleTable::is_call_to(const unwind::Rule& caller, const unwind::Rule& callee) {
  const auto offset = sites_[caller.site].frame.dso_off;
  return offset && std::ranges::binary_search(calls_.between(caller.site, callee.site), *offset);
}

std::span<const i64> RuleTable::calls_in_callee(const unwind::Rule& caller) {
  const auto [known, is_new] = calls_in_callees_.try_emplace(caller.site);
  const sites::Site& site = sites_[caller.site];
  if (is_new && site.rules != nullptr) known->second = site.rules->calls_in_callee(site.frame);
  return known->second;
}

SiteId RuleTable::with_gap(SiteId id) {
  if (const auto known = with_gap_[id]) return *known;
  sites::Site site = sites_[id];
  site.frame.gap = true;
  const SiteId marked = sites_.add(site);
  rule_of(id);
  unwind::Rule* const rule = rule_by_site_[id];
  rule_by_site_[marked] = rule;
  with_gap_[id] = marked;
  return marked;
}

sites::Role RuleTable::role_of(SiteId id) {
  std::optional<sites::Role>& role = roles_[id];
  if (!role) {
    const sites::Site& site = sites_[id];
    role = site.rules != nullptr ? site.rules->role_of(site.frame) : sites::Role::kOrdinary;
  }
  return *role;
}

}  // namespace perfpipe::symbolize
