#pragma once

#include <string>

#include "base/fd.h"

namespace perfpipe::jit {

// How far a list has been read. Its writer may start it afresh and soon pass that place again, so
// the last bytes are remembered too.
class Tail {
 public:
  u64 offset() const { return offset_; }
  void advance(Bytes read);
  // Whether the file still has what was read from it.
  bool is_in(const Fd& file) const;

 private:
  u64 offset_ = 0;
  std::string last_bytes_;
};

}  // namespace perfpipe::jit
