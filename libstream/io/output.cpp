#include "io/output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "base/error.h"
#include "io/pipe.h"

namespace perfpipe::io {
namespace {

constexpr size_t kBatchSize = size_t{256} << 10;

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
  if (next_ != pending_) finish();
}

void Output::finish() {
  if (std::exchange(holds_old_contents_, false) && ftruncate(fd_.get(), 0) != 0) {
    throw_errno("cannot write {}", name_);
  }
  if (write_all(fd_.get(), {pending_, std::exchange(next_, pending_)})) return;
  if (errno == EPIPE) throw OutputClosed();
  throw_errno("cannot write {}", name_);
}

void Output::make_room(size_t size) {
  const bool lends = may_lend_to(fd_.get());
  if (lends) pending_ += lend(fd_.get(), {pending_, next_});
  flush();

  const size_t lent = pending_ - buffer_.start.get();
  if (lent >= kPipeSize || size > buffer_.size - lent) {
    const bool is_previous_free = lends && lent >= kPipeSize;
    std::swap(buffer_, previous_);
    if (!is_previous_free || size > buffer_.size) {
      buffer_ = Buffer::of_size(std::max(size, kPipeSize + kBatchSize));
    }
    pending_ = next_ = buffer_.start.get();
  }
  limit_ = next_ + std::max(size, kBatchSize);
}

Output::Buffer Output::Buffer::of_size(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return {{static_cast<char*>(start), [size](char* mapped) { munmap(mapped, size); }}, size};
}

}  // namespace perfpipe::io
