#pragma once

#include <map>
#include <vector>

#include "stacks/symbolize/rule_table.h"

namespace perfpipe::symbolize {

// Puts right what the registers and the chain could not show, from the calls that the code has.
class Mender {
 public:
  using Stack = std::vector<SiteEntry>;

  Mender(RuleTable& rules, const sites::SiteTable& sites) : rules_(rules), sites_(sites) {}

  // Fills the gaps at stack switches for which only one caller fits.
  void fill_gaps(Stack& stack);
  // With a precise event only `leaf` is exact, and the stack is that of the later interrupt.
  // The result is false if none of the stack's callers can be kept.
  bool move_to_leaf(Stack& stack, SiteEntry leaf);

 private:
  const Frame& frame_of(SiteEntry entry) const { return sites_[entry.site].frame; }
  SiteEntry entry_near(SiteEntry known, FileOffset return_offset);
  std::optional<FileOffset> skipped_caller(const Stack& stack, size_t depth);

  RuleTable& rules_;
  const sites::SiteTable& sites_;
  std::map<std::array<SiteId, 3>, std::optional<FileOffset>> skipped_callers_;
};

}  // namespace perfpipe::symbolize
