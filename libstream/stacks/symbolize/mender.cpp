#include "stacks/symbolize/mender.h"

#include <algorithm>

namespace perfpipe::symbolize {

SiteEntry Mender::entry_near(SiteEntry known, FileOffset return_offset) {
  const Address ip =
      known.ip + static_cast<u64>(return_offset) - static_cast<u64>(*frame_of(known).dso_off);
  return {ip, rules_.rule_at({ip, false}).site};
}

void Mender::fill_gaps(Stack& stack) {
  for (size_t depth = 0; depth + 1 < stack.size(); ++depth) {
    if (!frame_of(stack[depth]).gap) continue;
    const unwind::Rule& rule = rules_.rule_of(stack[depth].site);
    const auto caller =
        rule.switched_stacks && !rule.jumps_out ? skipped_caller(stack, depth) : std::nullopt;
    if (!caller) continue;
    stack[depth].site = rule.site;
    stack.insert(stack.begin() + depth + 1, entry_near(stack[depth], *caller));
  }
}

std::optional<FileOffset> Mender::skipped_caller(const Stack& stack, size_t depth) {
  const SiteId id = stack[depth].site;
  const SiteId inner = depth > 0 ? stack[depth - 1].site : id;
  const SiteId outer = stack[depth + 1].site;
  const auto [known, is_new] = skipped_callers_.try_emplace({inner, id, outer});
  const sites::Site& site = sites_[id];
  if (is_new && site.rules != nullptr) {
    const auto if_in_same_code = [&](SiteId other) {
      return other != id && sites_[other].rules == site.rules ? &sites_[other].frame : nullptr;
    };
    const bool is_callee = !sites_[inner].frame.gap;
    known->second = site.rules->skipped_caller(is_callee ? if_in_same_code(inner) : nullptr,
                                               site.frame, if_in_same_code(outer));
  }
  return known->second;
}

bool Mender::move_to_leaf(Stack& stack, SiteEntry leaf) {
  constexpr size_t kMostCallsMade = 4;  // between the event and the interrupt
  constexpr u64 kLongestSkid = 64;      // in bytes of code
  if (!frame_of(leaf).kernel) {
    std::erase_if(stack, [&](SiteEntry entry) { return frame_of(entry).kernel; });
  }
  if (stack.empty()) {
    stack.push_back(leaf);
    return true;
  }
  for (size_t depth = 0; depth < std::min(stack.size(), kMostCallsMade + 1); ++depth) {
    if (!rules_.calls().are_in_one_function(stack[depth].site, leaf.site)) continue;
    if (frame_of(stack[depth]).gap) leaf.site = rules_.with_gap(leaf.site);
    stack.erase(stack.begin(), stack.begin() + depth);
    stack.front() = leaf;
    return true;
  }

  // The leaf has returned since. The function that then ran may be its caller, or another callee.
  const SiteEntry later = stack.front();
  const std::vector<FileOffset>& calls = rules_.calls().between(later.site, leaf.site);
  if (calls.empty()) {
    if (stack.size() > 1) leaf.site = rules_.with_gap(leaf.site);
    stack.front() = leaf;
    return stack.size() > 1;
  }
  const FileOffset now = *frame_of(later).dso_off;
  const auto after = std::ranges::upper_bound(calls, now);
  const FileOffset call = after == calls.begin() ? calls.back() : *std::prev(after);
  stack.front() = entry_near(later, call);
  if (frame_of(later).gap) stack.front().site = rules_.with_gap(stack.front().site);
  const bool has_just_returned = static_cast<u64>(now) - static_cast<u64>(call) <= kLongestSkid;
  if (!has_just_returned) leaf.site = rules_.with_gap(leaf.site);
  stack.insert(stack.begin(), leaf);
  return true;
}

}  // namespace perfpipe::symbolize
