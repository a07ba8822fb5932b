#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/fd.h"
#include "io/decompressor.h"
#include "io/mapped_file.h"

namespace perfpipe::io {

// A file, pipe or socket, read through a buffer. A view that it returns lasts until the next call
// that reads.
class Input {
 public:
  // Views are followed by this many readable bytes, so that parsers may load whole vectors.
  static constexpr size_t kPadding = 64;

  Input(Fd fd, std::string name);
  // "-" is standard input. A directory opens, but cannot be read.
  static Input open(const std::string& path);
  // Makes a regular file of these bytes, for tests and fuzzers.
  static Input from_bytes(Bytes bytes);

  // The name is the path, or "standard input".
  const std::string& name() const { return name_; }
  const Fd& fd() const { return fd_; }
  bool is_regular_file() const { return S_ISREG(status_.st_mode); }
  bool is_directory() const { return S_ISDIR(status_.st_mode); }
  bool is_on_disk() const {
    return compressed_ ? compressed_->is_on_disk() : is_regular_file() || is_directory();
  }
  // The offset counts the bytes that have been consumed.
  u64 offset() const { return offset_; }

  // Returns all that is buffered: at least `size` bytes, unless the input ends first.
  Bytes peek(size_t size);
  void consume(size_t size);

  // Reads at least one byte into the caller's own memory, or returns 0 at the end.
  size_t read_some(std::span<char> into);

  // Maps the whole input, of which nothing may have been consumed. A pipe is first spooled to an
  // unlinked private file.
  MappedFile map();

  // The hook is called before each read that would wait, and now and then while it waits.
  void on_blocking(std::function<void()> hook) {
    (compressed_ ? *compressed_ : *this).on_blocking_ = std::move(hook);
  }
  // The hook hears now and then how far a regular file has been read. Reads report by themselves; a
  // reader that maps the file calls report_progress.
  void on_progress(std::function<void(u64 done, u64 total)> hook) {
    on_progress_ = std::move(hook);
  }
  void report_progress(u64 done, u64 total) const {
    if (on_progress_) on_progress_(done, total);
  }

  // Treats the rest as text: drops a byte order mark, and reads UTF-16 as UTF-8.
  void begin_text();
  // From here on this reads what the rest decompresses to, and is no regular file.
  void begin_decompressing(Decompressor::Format format);
  // If the bytes ended because their file changed or they could not be decompressed, this says why.
  const std::string& fault() const { return fault_; }

 private:
  size_t read_more(std::span<char> into);
  size_t read_decompressed(std::span<char> into);
  size_t read_from_fd(std::span<char> into);
  void make_room(size_t size);
  Fd spool(const std::function<Bytes()>& next_part) const;

  Fd fd_;
  std::string name_;
  struct stat status_;
  FileWatch watch_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  u64 offset_ = 0;
  u64 bytes_read_ = 0;
  bool ended_ = false;
  std::function<void()> on_blocking_;
  std::function<void(u64, u64)> on_progress_;

  std::unique_ptr<Input> compressed_;
  std::unique_ptr<Decompressor> decompressor_;
  bool is_between_frames_ = false;
  std::string fault_;
};

}  // namespace perfpipe::io
