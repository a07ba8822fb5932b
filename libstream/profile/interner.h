#pragma once

#include <vector>

#include "base/arena.h"

namespace perfpipe::profile {

// Numbers byte strings densely, from 0, in the order that they are first seen. Its copies of them
// never move, and are aligned for u32, so a sequence of numbers can be interned too.
class Interner {
 public:
  u32 intern(Bytes bytes);

  Bytes operator[](u32 id) const { return strings_[id]; }
  u32 size() const { return static_cast<u32>(strings_.size()); }

 private:
  static constexpr u32 kVacant = ~u32{0};

  // A third of the size of a general map's entry, and growing never reads the strings.
  struct Slot {
    u32 hash = 0;
    u32 id = kVacant;
  };

  void grow();

  Arena arena_;
  std::vector<Bytes> strings_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // a power of two, probed linearly
};

}  // namespace perfpipe::profile
