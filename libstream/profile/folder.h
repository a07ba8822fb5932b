// These are the old names, for callers that have yet to move.
#pragma once

#include "profile/aggregator.h"

namespace perfpipe::profile {
struct Folder : Aggregator {
  using Aggregator::Aggregator;
  template <class Line>
  void on_folded(const Line& line) {
    add({line.names, line.weight});
  }
};
}  // namespace perfpipe::profile
