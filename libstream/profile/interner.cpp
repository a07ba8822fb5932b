#include "profile/interner.h"

#include <utility>

#include "base/hash.h"

namespace perfpipe::profile {

u32 Interner::intern(Bytes bytes) {
  const auto hash = static_cast<u32>(hash_bytes(bytes));
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  for (; slots_[at].id != kVacant; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && strings_[slots_[at].id] == bytes) return slots_[at].id;
  }

  const u32 id = size();
  strings_.push_back(arena_.copy(bytes, alignof(u32)));
  slots_[at] = {hash, id};
  if (strings_.size() * 3 > slots_.size() * 2) grow();
  return id;
}

void Interner::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id == kVacant) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].id != kVacant) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace perfpipe::profile
