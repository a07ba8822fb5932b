#include "io/input.h"

#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "io/pipe.h"

namespace perfpipe::io {
namespace {

// A read is small enough to stay in the second-level cache between the kernel's copy and the
// parser.
constexpr size_t kReadSize = size_t{256} << 10;

bool wait_until_readable(const Fd& fd, int milliseconds) {
  pollfd readable{fd.get(), POLLIN, 0};
  return poll(&readable, 1, milliseconds) > 0;
}

}  // namespace

Input::Input(Fd fd, std::string name)
    : fd_(std::move(fd)), name_(std::move(name)), status_(fd_.status()) {
  if (S_ISFIFO(status_.st_mode)) {
    enlarge_pipe(fd_.get());
    promise_to_copy(fd_.get());
  }
  // Files in /proc have no size, and no times that mean anything.
  if (is_regular_file() && status_.st_size > 0) watch_ = {fd_, FileWatch::Growth::kIsAllowed};
  make_room(kReadSize);
}

Input Input::open(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  Fd fd(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!fd) throw_errno("cannot open {}", name);
  return {std::move(fd), name};
}

Input Input::from_bytes(Bytes bytes) {
  Fd file(memfd_create("input", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), bytes)) throw_errno("cannot make a file in memory");
  lseek(file.get(), 0, SEEK_SET);
  return {std::move(file), "memory"};
}

Bytes Input::peek(size_t size) {
  while (end_ - begin_ < size && !ended_) {
    // The buffer grows with what really arrives, not with what is asked for.
    make_room(kReadSize);
    end_ += read_more({&buffer_[end_], kReadSize});
  }
  return {&buffer_[begin_], end_ - begin_};
}

void Input::consume(size_t size) {
  begin_ += size;
  offset_ += size;
}

size_t Input::read_some(std::span<char> into) {
  const size_t buffered = peek(0).copy(into.data(), into.size());
  begin_ += buffered;
  const size_t size = buffered > 0 || ended_ ? buffered : read_more(into);
  offset_ += size;
  return size;
}

MappedFile Input::map() {
  // A redirected file may have been handed to us part-way through.
  const bool is_whole_file =
      is_regular_file() && lseek(fd_.get(), 0, SEEK_CUR) == static_cast<off_t>(bytes_read_);
  if (is_whole_file) return MappedFile(fd_);
  return MappedFile(spool([this] {
    const Bytes part = peek(1);
    consume(part.size());
    return part;
  }));
}

void Input::begin_text() {
  const Bytes start = peek(3);
  if (start.starts_with("\xef\xbb\xbf")) return consume(3);
  if (!start.starts_with("\xff\xfe") && !start.starts_with("\xfe\xff")) return;

  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  std::string utf8(kReadSize, '\0');
  fd_ = spool([&] {
    const Bytes utf16 = peek(4);
    char* from = const_cast<char*>(utf16.data());
    char* to = utf8.data();
    size_t unread = utf16.size();
    size_t room = utf8.size();
    iconv(converter.get(), &from, &unread, &to, &room);
    if (unread > 0 && unread == utf16.size()) {
      throw Error("{}: offset {}: this is not valid UTF-16; save it as UTF-8", name_, offset_);
    }
    consume(utf16.size() - unread);
    return Bytes(utf8.data(), utf8.size() - room);
  });
  status_ = fd_.status();
  watch_ = {};
  compressed_.reset();
  offset_ = bytes_read_ = 0;
  ended_ = false;
}

void Input::begin_decompressing(Decompressor::Format format) {
  auto compressed = std::make_unique<Input>(std::move(*this));
  *this = Input(Fd(fcntl(compressed->fd_.get(), F_DUPFD_CLOEXEC, 3)), compressed->name_);
  status_.st_mode = S_IFIFO;
  compressed_ = std::move(compressed);
  decompressor_ = Decompressor::of(format);
}

size_t Input::read_more(std::span<char> into) {
  const size_t size = compressed_ ? read_decompressed(into) : read_from_fd(into);
  ended_ = size == 0;
  return size;
}

size_t Input::read_decompressed(std::span<char> into) {
  std::span<char> room = into;
  // The decompressor may still hold output, so the first step does not wait for input.
  for (size_t wanted = 0; room.size() == into.size() && fault_.empty(); wanted = 1) {
    const Bytes offered = compressed_->peek(wanted);
    if (offered.empty() && wanted == 0 && is_between_frames_) continue;
    if (offered.size() < wanted) {
      fault_ = compressed_->fault_;
      if (fault_.empty() && !is_between_frames_) fault_ = "the compressed data is cut short";
      break;
    }
    Bytes rest = offered;
    try {
      is_between_frames_ = decompressor_->step(rest, room);
    } catch (const Error& error) {
      fault_ = fmt::format("the compressed data is corrupt: {}", error.what());
    }
    compressed_->consume(offered.size() - rest.size());
  }
  return into.size() - room.size();
}

size_t Input::read_from_fd(std::span<char> into) {
  constexpr int kSilenceInMilliseconds = 250;
  if (on_blocking_ && !is_regular_file()) {
    for (int wait = 0; !wait_until_readable(fd_, wait); wait = kSilenceInMilliseconds)
      on_blocking_();
  }
  ssize_t size = 0;
  while ((size = read(fd_.get(), into.data(), into.size())) < 0) {
    if (errno != EAGAIN && errno != EINTR) throw_errno("cannot read {}", name_);
    wait_until_readable(fd_, -1);
  }
  if (is_regular_file() && watch_.has_changed()) {
    fault_ = "the file was cut or overwritten while it was being read";
    return 0;
  }
  bytes_read_ += size;
  if (is_regular_file()) report_progress(bytes_read_, status_.st_size);
  return size;
}

void Input::make_room(size_t size) {
  const size_t held = end_ - begin_;
  if (held + size > capacity_) {
    capacity_ = std::max(2 * capacity_, held + 2 * size);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
    std::copy_n(buffer_.get() + begin_, held, larger.get());
    buffer_ = std::move(larger);
  } else if (begin_ > 0) {
    std::memmove(buffer_.get(), &buffer_[begin_], held);
  }
  begin_ = 0;
  end_ = held;
}

Fd Input::spool(const std::function<Bytes()>& next_part) const {
  const char* folder = std::getenv("TMPDIR");
  if (folder == nullptr || *folder == '\0') folder = "/tmp";
  std::string path = fmt::format("{}/perfpipe-XXXXXX", folder);
  Fd file(mkostemp(path.data(), O_CLOEXEC));
  const auto fail = [&] { throw_errno("cannot spool {} in {} (set TMPDIR)", name_, folder); };
  if (!file || unlink(path.c_str()) != 0) fail();
  for (Bytes part = next_part(); !part.empty(); part = next_part()) {
    if (!write_all(file.get(), part)) fail();
  }
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace perfpipe::io
