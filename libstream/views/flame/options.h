#pragma once

#include <string>

namespace perfpipe::flame {

struct Options {
  std::string title;      // empty for one that says what the graph is of
  std::string unit;       // what weights count; empty to go by the input
  bool reverse = false;   // stacks are merged from their leaves
  bool icicle = false;    // the root is at the top
  bool absolute = false;  // a comparison is of weights, not of shares
};

}  // namespace perfpipe::flame
