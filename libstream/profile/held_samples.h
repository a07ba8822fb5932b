#pragma once

#include <deque>

#include "profile/admitted.h"

namespace perfpipe::profile {

// These samples wait for the end of the input to show whether they were chosen.
class HeldSamples {
 public:
  using Handler = std::function<void(const Admitted&, std::span<const u32> matches)>;

  // Samples that need not be kept apart are added up, and lose their times and threads.
  void add(const Admitted& sample, std::span<const u32> matches, bool keep_apart);
  void replay(std::span<const u32> parts, const Handler& handler) const;

 private:
  struct Single {
    Weight weight;
    u64 count;
    std::optional<u64> time;
    u64 duration;
    i32 pid;
    i32 tid;
    u32 comm;
    u32 row;
  };

  StackTable rows_;  // each holds a part, flaws, the size of a stack, the stack, and its matches
  std::deque<Single> singles_;
  Interner comms_;
  std::vector<u32> key_;
};

}  // namespace perfpipe::profile
