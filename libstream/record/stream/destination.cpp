#include "record/stream/destination.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/writer.h"
#include "io/pipe.h"

namespace perfpipe::recorder {
namespace {

// Links such as /dev/stdout and /dev/fd/3 must never be renamed.
bool is_system_link(const std::string& path) {
  struct stat entry {};
  return (path.starts_with("/dev/") || path.starts_with("/proc/")) &&
         lstat(path.c_str(), &entry) == 0 && S_ISLNK(entry.st_mode);
}

bool is_written_in_place(const std::string& path) {
  struct stat entry {};
  struct stat file {};
  if (lstat(path.c_str(), &entry) != 0 || stat(path.c_str(), &file) != 0) return false;
  if (!S_ISREG(file.st_mode)) return true;
  if (S_ISLNK(entry.st_mode)) return is_system_link(path);
  return file.st_size == 0 && file.st_uid == geteuid();  // as from mktemp
}

bool is_same_file(const Fd& fd, int other) {
  const struct stat one = fd.status();
  struct stat another {};
  return fstat(other, &another) == 0 && one.st_dev == another.st_dev &&
         one.st_ino == another.st_ino && !S_ISCHR(one.st_mode);
}

}  // namespace

Destination::Destination(std::string path, bool has_pieces)
    : name_(std::move(path)), has_pieces_(has_pieces) {
  if (name_ == "-") {
    name_ = "standard output";
    is_standard_output_ = true;
    fd_ = Fd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    if (!fd_) throw OutputClosed();
  } else {
    open_path();
    is_standard_output_ = is_same_file(fd_, STDOUT_FILENO);
  }
  if (isatty(fd_.get()) != 0) {
    throw UsageError("raw frames are not written to a terminal: add -o FILE, or `| psym | pfold`");
  }
  is_regular_file_ = S_ISREG(fd_.status().st_mode);
  if (has_pieces && (is_standard_output_ || !is_regular_file_ || is_system_link(name_))) {
    throw UsageError("--switch-output needs -o FILE, with a file that can be renamed");
  }
  io::enlarge_pipe(fd_.get());
}

Destination::~Destination() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

void Destination::open_path() {
  if (is_written_in_place(name_)) {
    fd_ = Fd(open(name_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
  } else {
    draft_path_ = name_.substr(0, name_.size() - base_name(name_).size()) + ".pcap-rec-XXXXXX";
    fd_ = Fd(mkostemp(draft_path_.data(), O_CLOEXEC));
  }
  // Messages must not end up in it when standard error is closed.
  if (fd_) fd_ = Fd(fcntl(fd_.get(), F_DUPFD_CLOEXEC, 3));
  if (!fd_) throw_errno("cannot write {}", name_);
}

bool Destination::make_private() const {
  return !is_regular_file_ || (fd_.status().st_mode & 077) == 0 || fchmod(fd_.get(), 0600) == 0;
}

void Destination::commit() {
  if (draft_path_.empty()) return;
  if (rename(name_.c_str(), (name_ + ".old").c_str()) != 0 && errno != ENOENT) {
    throw_errno("cannot keep {0} as {0}.old", name_);
  }
  if (rename(draft_path_.c_str(), name_.c_str()) != 0) throw_errno("cannot write {}", name_);
  draft_path_.clear();
}

void Destination::write_header(Bytes header) const {
  write(header, [](Bytes) { return size_t{0}; });
}

void Destination::write_records(Bytes records) const {
  write(records, perfdata::size_of_whole_records);
}

void Destination::write(Bytes bytes, size_t (*usable_size)(Bytes)) const {
  const off_t start = is_regular_file_ ? fd_.status().st_size : 0;
  if (write_all(fd_.get(), bytes)) return;
  if (errno == EPIPE || errno == ECONNRESET) throw OutputClosed();
  std::string cause = errno_text();
  const off_t written = is_regular_file_ ? fd_.status().st_size - start : 0;
  if (written > 0 && ftruncate(fd_.get(), start + usable_size(bytes.substr(0, written))) != 0) {
    cause += ", and its last record is cut";
  }
  throw Error("cannot write {}: {}", name_, cause);
}

bool Destination::has_lost_its_reader() const {
  if (is_regular_file_) return false;
  pollfd state{fd_.get(), 0, 0};
  return poll(&state, 1, 0) > 0;
}

void Destination::close() {
  if (is_standard_output_) dup2(Fd(open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDOUT_FILENO);
  // Network file systems report a full disk only now.
  if (::close(fd_.release()) != 0) throw_errno("cannot write {}", name_);
  if (has_pieces_) name_piece();
}

// The time is UTC, and no two pieces share one, so the names sort in the order of the recording.
void Destination::name_piece() {
  last_piece_time_ = std::max(now(CLOCK_REALTIME) / 10'000'000, last_piece_time_ + 1);
  const std::string piece =
      fmt::format("{}.{:%Y%m%d%H%M%S}{:02}", name_,
                  fmt::gmtime(static_cast<time_t>(last_piece_time_ / 100)), last_piece_time_ % 100);
  if (access(piece.c_str(), F_OK) == 0) return name_piece();
  if (rename(name_.c_str(), piece.c_str()) != 0)
    throw_errno("cannot rename {} to {}", name_, piece);
}

void Destination::begin_piece() {
  close();
  fd_ = Fd(open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (fd_) fd_ = Fd(fcntl(fd_.get(), F_DUPFD_CLOEXEC, 3));
  if (!fd_) throw_errno("cannot write {}", name_);
}

}  // namespace perfpipe::recorder
