#include "io/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"

namespace perfpipe::io {
namespace {

constexpr size_t kBufferSize = size_t{256} << 10;
constexpr int kPipeSize = 1 << 20;  // the default of fs.pipe-max-size

}  // namespace

Output::Output(Fd fd, std::string name)
    : fd_(std::move(fd)), name_(std::move(name)), is_terminal_(isatty(fd_.get()) != 0) {
  enlarge_pipe(fd_.get());
}

Output Output::open(const std::string& path) {
  if (path == "-") {
    Fd fd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    if (!fd) throw OutputClosed();
    return {std::move(fd), "standard output"};
  }
  Fd fd(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666));
  if (!fd) throw_errno("cannot write {}", path);
  Output output(std::move(fd), path);
  output.holds_old_contents_ = S_ISREG(output.fd_.status().st_mode);
  return output;
}

void Output::make_private() {
  const mode_t mode = fd_.status().st_mode;
  if (S_ISREG(mode) && (mode & 077) != 0 && fchmod(fd_.get(), 0600) != 0) {
    throw_errno("cannot make {} private, as stack copies require", name_);
  }
}

void Output::flush() {
  if (next_ != buffer_.get()) finish();
}

void Output::finish() {
  if (std::exchange(holds_old_contents_, false) && ftruncate(fd_.get(), 0) != 0) {
    throw_errno("cannot write {}", name_);
  }
  const Bytes pending(buffer_.get(), next_);
  next_ = buffer_.get();
  if (write_all(fd_.get(), pending)) return;
  if (errno == EPIPE) throw OutputClosed();
  throw_errno("cannot write {}", name_);
}

void Output::make_room(size_t size) {
  flush();
  if (size <= static_cast<size_t>(limit_ - next_)) return;
  const size_t capacity = std::max(size, kBufferSize);
  buffer_ = std::make_unique_for_overwrite<char[]>(capacity);
  next_ = buffer_.get();
  limit_ = next_ + capacity;
}

void enlarge_pipe(int fd) {
  const int size = fcntl(fd, F_GETPIPE_SZ);
  if (size > 0 && size < kPipeSize) fcntl(fd, F_SETPIPE_SZ, kPipeSize);
}

}  // namespace perfpipe::io
