#include "stacks/symbolize/rule_table.h"

namespace perfpipe::symbolize {

const unwind::Rule& RuleTable::find_user_rule(unwind::CodeAddress address, u64 tag) {
  const track::Place place = view_.place_of(address);
  const bool is_new = rule_by_site_[place.site] == nullptr;
  const unwind::Rule& rule = rule_of(place.site);
  if (is_new && rule.row && rule.row->is_signal_frame && !address.interrupted) {
    // A handler returns to the first byte of the signal trampoline, which never called it.
    const SiteId trampoline = view_.place_of({address.ip, true}).site;
    rule_by_site_[place.site]->site = trampoline;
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
    rule->is_mapped = site.frame.dso_off.has_value();
  }
  return *rule;
}

sites::Role RuleTable::role_of(SiteId id) {
  std::optional<sites::Role>& role = roles_[id];
  if (!role) {
    const sites::Site& site = sites_[id];
    role = site.rules != nullptr ? site.rules->role_of(site.frame) : sites::Role::kUnnamed;
  }
  return *role;
}

}  // namespace perfpipe::symbolize
