#include "profile/held_samples.h"

#include <algorithm>

namespace perfpipe::profile {

void HeldSamples::add(const Admitted& sample, std::span<const u32> matches, bool keep_apart) {
  key_ = {sample.part, sample.flaws, static_cast<u32>(sample.stack.size())};
  key_.insert(key_.end(), sample.stack.begin(), sample.stack.end());
  key_.insert(key_.end(), matches.begin(), matches.end());
  const u32 row = rows_.add(key_, sample.weight, sample.count);
  if (!keep_apart) return;
  singles_.push_back({sample.weight, sample.count, sample.time, sample.duration, sample.pid,
                      sample.tid, comms_.intern(sample.comm), row});
}

void HeldSamples::replay(std::span<const u32> parts, const Handler& handler) const {
  const auto hand_over = [&](u32 row, Admitted sample) {
    const Stack key = rows_.stack(row);
    if (std::ranges::find(parts, key[0]) == parts.end()) return;
    sample.part = key[0];
    sample.flaws = static_cast<u8>(key[1]);
    sample.stack = key.subspan(3, key[2]);
    handler(sample, key.subspan(3 + key[2]));
  };
  for (const Single& single : singles_) {
    hand_over(single.row, {.weight = single.weight,
                           .count = single.count,
                           .time = single.time,
                           .duration = single.duration,
                           .pid = single.pid,
                           .tid = single.tid,
                           .comm = comms_[single.comm]});
  }
  if (!singles_.empty()) return;
  for (u32 row = 0; row < rows_.size(); ++row) {
    hand_over(row, {.weight = rows_.weight(row), .count = rows_.samples(row)});
  }
}

}  // namespace perfpipe::profile
