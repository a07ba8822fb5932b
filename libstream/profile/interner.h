#pragma once

#include <vector>

#include "base/arena.h"
#include "base/hash.h"

namespace perfpipe::profile {

// An interner numbers byte strings from 0, in the order that they are first seen. Its copies of
// them never move, and are aligned for u32, so that a sequence of numbers can be interned too.
class Interner {
 public:
  u32 intern(Bytes bytes) {
    if (const auto known = ids_.find(bytes); known != ids_.end()) return known->second;
    strings_.push_back(arena_.copy(bytes, alignof(u32)));
    return ids_[strings_.back()] = size() - 1;
  }

  Bytes operator[](u32 id) const { return strings_[id]; }
  u32 size() const { return static_cast<u32>(strings_.size()); }

 private:
  Arena arena_;
  std::vector<Bytes> strings_;
  HashMap<Bytes, u32, BytesHash> ids_;
};

}  // namespace perfpipe::profile
