#include "stacks/symbolize/direct_calls.h"

namespace perfpipe::symbolize {

std::optional<FileOffset> DirectCalls::function_of(SiteId id) {
  const auto [known, is_new] = functions_.try_emplace(id);
  const sites::Site& site = sites_[id];
  if (is_new && site.symbols != nullptr && site.frame.dso_off) {
    const sites::Naming naming = site.symbols->name(site.frame);
    known->second = naming.description.physical.name.empty()
                        ? naming.fn_off
                        : FileOffset{static_cast<u64>(*site.frame.dso_off) - naming.off};
  }
  return known->second;
}

bool DirectCalls::are_in_one_function(SiteId a, SiteId b) {
  if (sites_[a].symbols != sites_[b].symbols) return false;
  const auto function = function_of(a);
  return function && function == function_of(b);
}

const std::vector<FileOffset>& DirectCalls::between(SiteId caller, SiteId callee) {
  static const std::vector<FileOffset> none;
  const sites::Site& site = sites_[caller];
  const auto target = function_of(callee);
  if (!target || site.rules == nullptr || site.rules != sites_[callee].rules) return none;
  const auto [known, is_new] = calls_.try_emplace({caller, *target});
  if (is_new) known->second = site.rules->calls_to(site.frame, *target);
  return known->second;
}

}  // namespace perfpipe::symbolize
