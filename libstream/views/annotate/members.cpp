#include "views/annotate/members.h"

#include <algorithm>

namespace perfpipe::annotate {

void Members::add(const Sample& sample) {
  if (sample.regs.empty() && !sample.addr) return;
  const datatype::Attribution found = attributor_.attribute(sample);
  if (!found.hit) return;
  std::vector<Tally>& tallies = sampled_[found.accessor];
  auto tally =
      std::ranges::find(tallies, found.hit.part, [](const Tally& one) { return one.hit.part; });
  if (tally == tallies.end()) tally = tallies.insert(tally, {found.hit});
  ++tally->samples;
}

datatype::Hit Members::touched_by(objects::Binary& binary, ElfAddress instruction) {
  const auto sampled = sampled_.find({&binary, instruction});
  if (sampled == sampled_.end()) return attributor_.touched_by({&binary, instruction});
  return std::ranges::max(sampled->second, {}, &Tally::samples).hit;
}

}  // namespace perfpipe::annotate
