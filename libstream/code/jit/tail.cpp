#include "code/jit/tail.h"

#include <unistd.h>

#include <algorithm>

namespace perfpipe::jit {

void Tail::advance(Bytes read) {
  constexpr size_t kRemembered = 256;
  offset_ += read.size();
  last_bytes_ += read.substr(read.size() - std::min(read.size(), kRemembered));
  last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kRemembered));
}

bool Tail::is_in(const Fd& file) const {
  return read_at(file, offset_ - last_bytes_.size(), last_bytes_.size()) == last_bytes_;
}

}  // namespace perfpipe::jit
