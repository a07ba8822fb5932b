#include "base/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace perfpipe {

Fd::~Fd() {
  if (number_ < 0) return;
  const int earlier_error = errno;
  close(number_);
  errno = earlier_error;
}

struct stat Fd::status() const {
  struct stat status {};
  if (fstat(number_, &status) != 0) throw_errno("cannot examine descriptor {}", number_);
  return status;
}

Fd open_regular_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  if (S_ISREG(status.st_mode) && path.find('\0') == std::string::npos) {
    // The path may have been swapped meanwhile: don't wait, and look again.
    Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file || S_ISREG(file.status().st_mode)) return file;
  }
  errno = EINVAL;
  return {};
}

std::optional<std::string> read_file(const std::string& path) {
  const Fd file = open_regular_file(path);
  if (!file) return std::nullopt;
  std::string contents;
  std::array<char, 65536> part;
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), part.data(), part.size()))) {
    if (size < 0) return std::nullopt;
    contents.append(part.data(), size);
  }
  return contents;
}

std::string read_at(const Fd& file, u64 offset, size_t size) {
  std::string bytes(size, '\0');
  const ssize_t count = pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

bool write_all(int fd, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // another user of the descriptor made it non-blocking
      pollfd writable{fd, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace perfpipe
