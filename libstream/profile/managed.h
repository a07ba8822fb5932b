#pragma once

#include <vector>

#include "event/sample.h"
#include "runtimes/role.h"

namespace perfpipe::profile {

// This is `--managed`. It takes a runtime's own frames out from between a program's functions. A
// stack without any such function, like a collector's or a compiler's, stays as it is.
class ManagedStacks {
 public:
  // The sample's new stack lasts until the next call.
  void operator()(Sample& sample);

 private:
  struct Known {
    const Frame* frame = nullptr;
    std::string name;  // The next recording may put another frame at the same address.
    runtimes::Role role{};
  };

  runtimes::Role role_of(const Frame& frame);

  std::vector<Known> known_;  // by Frame::id
  std::vector<runtimes::Role> roles_;
  std::vector<StackEntry> stack_;
};

}  // namespace perfpipe::profile
