#pragma once

#include "profile/pattern.h"
#include "views/annotate/locator.h"
#include "views/annotate/shares.h"

namespace perfpipe::annotate {

// One stack passes through a routine here.
struct Visit {
  u32 row;
  u32 place;
  bool is_innermost;
};

// The ranking knows each routine's samples, and chooses those to show. Hotter routines come first.
class Ranking {
 public:
  Ranking(const profile::StackTable& stacks, const Locator& locator);

  // These are all that ran themselves, rather than only called others.
  std::vector<u32> running() const;
  // A function that was inlined stands for the routines that hold it.
  std::vector<u32> matching(const profile::Pattern& pattern, const Log& log) const;
  void sort(std::vector<u32>& routines) const;

  const Shares& shares(u32 routine) const { return shares_[routine]; }
  // Each of the routines has a list, in the order of the stacks.
  std::vector<std::vector<Visit>> visits(const std::vector<u32>& routines) const;

 private:
  template <class Handler>
  void for_each_visit(Handler handler) const;

  const profile::StackTable& stacks_;
  const Locator& locator_;
  std::vector<Shares> shares_;
};

}  // namespace perfpipe::annotate
