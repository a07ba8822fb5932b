// The kernel follows whatever the frame pointer register holds. This takes from its chain what the
// code bears out.
#pragma once

#include "stacks/unwind/unwinder.h"

namespace perfpipe::unwind {

// Appends `callers` to `frames`. `outcome.last` is the rule of the last frame so far. A chain is in
// doubt once it may have strayed from the frame records, and its first unlikely entry then ends it.
// `Rules` is a RuleSource, and a final one spares each frame a virtual call.
template <class Rules>
Outcome follow_chain(std::span<const u64> callers, Outcome outcome, bool is_in_doubt, Rules& rules,
                     std::vector<SiteEntry>& frames) {
  const auto is_root = [&](const Rule& rule) {
    return rule.is_root() || (rule.is_skipped_by_chains() && rules.starts_stack(rule));
  };
  const Rule* rule = outcome.last;
  const Rule* fresh_gap = nullptr;  // of the frame before the last
  for (size_t next = 0; next < callers.size(); ++next) {
    const Address ip = callers[next];
    if (is_root(*rule) || rule->frame_pointer == FramePointer::kStale) break;
    const bool skips = rule->is_skipped_by_chains();
    is_in_doubt |= skips;
    if (ip == 0 && !is_in_doubt) continue;
    const bool interrupted = !skips && rule->is_signal_frame();
    const Rule& caller = rules.rule_at({ip, interrupted});
    // A sound chain shows a true caller even where the record of its map was lost.
    if (!caller.may_be_returned_to || (!caller.is_mapped && is_in_doubt)) break;
    if (fresh_gap != nullptr) outcome.gap = fresh_gap;
    fresh_gap = skips ? rule : nullptr;
    if (skips) {
      frames.back().site = rules.with_gap(rule->site);
      // On arm64 a signal frame lists the link register, which the next record may hold too.
      if (rule->is_planted && next + 1 < callers.size() && callers[next + 1] == ip) ++next;
    }
    frames.emplace_back() = {ip, caller.site};
    rule = &caller;
  }

  const bool is_whole = is_root(*rule);
  if (rule->switched_stacks && !is_whole) {
    return {Ending::kOtherStack, rule, fresh_gap != nullptr ? fresh_gap : outcome.gap};
  }
  if (fresh_gap != nullptr && !is_whole && fresh_gap->frame_pointer != FramePointer::kOuter) {
    // A stray register can point at one stale return address, but hardly at a chain of them.
    frames.pop_back();
    frames.back().site = fresh_gap->site;
    return {Ending::kChainBroke, rule->is_skipped_by_chains() ? rule : fresh_gap, outcome.gap};
  }
  const Ending cut = rule->is_skipped_by_chains() ? Ending::kChainBroke : Ending::kChainEnded;
  return {is_whole ? Ending::kRoot : cut, rule, fresh_gap != nullptr ? fresh_gap : outcome.gap};
}

}  // namespace perfpipe::unwind
