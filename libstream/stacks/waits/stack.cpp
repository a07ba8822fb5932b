#include "stacks/waits/stack.h"

#include <algorithm>

namespace perfpipe::waits {

bool Stack::has_sites_of(const Stack& other) const {
  return std::ranges::equal(sites, other.sites, {}, &SiteEntry::site, &SiteEntry::site);
}

Stack user_part(const Stack& stack, const sites::SiteTable& table) {
  const auto user = std::ranges::find_if(
      stack.sites, [&](const SiteEntry& entry) { return !table[entry.site].frame.kernel; });
  if (user == stack.sites.end()) return {};
  return {{user, stack.sites.end()}, CpuMode::kUser, stack.truncated};
}

size_t shared_depth(std::span<const SiteEntry> one, std::span<const SiteEntry> other,
                    const sites::SiteTable& table) {
  const auto [end_of_one, end] =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend(),
                    [](const SiteEntry& a, const SiteEntry& b) { return a.site == b.site; });
  const size_t depth = end - other.rbegin();
  // Two places that were reached by the same call are in the same function.
  const bool shares_callee = depth != 0 && end_of_one != one.rend() && end != other.rend() &&
                             table[end_of_one->site].frame.object == table[end->site].frame.object;
  return depth + (shares_callee ? 1 : 0);
}

}  // namespace perfpipe::waits
