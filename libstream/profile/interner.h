#pragma once

#include <vector>

#include "base/arena.h"
#include "base/hash.h"

namespace perfpipe::profile {

// An interner numbers byte strings from 0, in the order that they are first seen. Its copies of
// them never move, and are aligned for u64, so that a sequence of numbers can be interned too.
class Interner {
 public:
  u32 intern(Bytes bytes) {
    const auto [entry, is_new] = ids_.try_emplace(Fingerprint::of(bytes), size());
    if (is_new) strings_.push_back(arena_.copy(bytes, alignof(u64)));
    return entry->second;
  }

  Bytes operator[](u32 id) const { return strings_[id]; }
  u32 size() const { return static_cast<u32>(strings_.size()); }

 private:
  Arena arena_;
  std::vector<Bytes> strings_;
  HashMap<Fingerprint, u32, Fingerprint::Hash> ids_;
};

}  // namespace perfpipe::profile
