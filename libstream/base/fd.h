#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <utility>

#include "base/types.h"

namespace perfpipe {

// Owns a file descriptor. False when it has none.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(other.release()) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  struct stat status() const;

 private:
  int number_ = -1;
};

// The only way to open a path that came from a recording: a FIFO would block, and opening a
// device can have effects. On failure errno says why; EINVAL means "not a regular file".
Fd open_regular_file(const std::string& path);

// The whole of a regular file, those in /proc and /sys included.
std::optional<std::string> read_file(const std::string& path);

// The result is shorter than `size` if the file is.
std::string read_at(const Fd& file, u64 offset, size_t size);

// False, with errno set, if not all could be written.
[[nodiscard]] bool write_all(int fd, Bytes bytes);

}  // namespace perfpipe
