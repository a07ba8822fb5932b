// The recorder looks at waiting threads at a fixed rate, so it sees the stack of a short wait only
// by chance, and the longer the wait the likelier. A wait that it saw therefore stands for the
// unseen ones around it, as a sample on a CPU does for its period.
//
// Waits are sorted by length first. Otherwise a thread that waits briefly in one place and then at
// length in another, where it is always seen, would have both charged to the second.
#pragma once

#include <array>

#include "stacks/waits/ledger.h"

namespace perfpipe::waits {

// A wait, or the part of one that has not been charged yet.
struct Wait {
  Span span;
  u64 whole_length = 0;
  u64 runnable = 0;  // this much at the end of the span was spent waiting for a CPU
  Stack stack;

  Span part(WaitState state) const {
    const u64 blocked = span.length - runnable;
    return state == WaitState::kBlocked ? Span{span.time, blocked}
                                        : Span{span.time + blocked, runnable};
  }
};

inline constexpr std::array kWaitStates = {WaitState::kBlocked, WaitState::kRunnable};

// One thread's short waits.
class ShortWaits {
 public:
  // A stack stands for no wait that is further from it than this.
  static constexpr u64 kReach = kSecond;

  // Waits must come in time order.
  void add(Wait wait, const Ledger& ledger);
  // This charges the waits that began before `time` to the best stack that there is so far.
  void settle_before(u64 time, const Ledger& ledger);
  bool has_stack_for(const Wait& wait) const;

 private:
  struct Stratum {
    Stack stack;  // the latest that was seen
    u64 seen_at = 0;
    std::array<Spans, kWaitStates.size()> unseen;

    bool reaches(u64 time) const {
      return stack.is_known() && std::max(time, seen_at) - std::min(time, seen_at) <= kReach;
    }
    template <class Choose>
    void charge_before(u64 time, const Ledger& ledger, Choose stack_at);
  };
  static constexpr size_t kStratumCount = 5;

  static size_t stratum_of(u64 length);
  const Stack& stack_for(size_t stratum, u64 time) const;

  std::array<Stratum, kStratumCount> strata_;
  Stack unknown_;
};

}  // namespace perfpipe::waits
