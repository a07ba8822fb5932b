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

std::string read_at(const Fd& file, u64 offset, size_t size) {
  std::string bytes(size, '\0');
  const ssize_t count = pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

}  // namespace perfpipe::jit
