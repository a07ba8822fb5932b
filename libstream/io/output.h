#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>

#include "base/fd.h"

namespace perfpipe::io {

// Buffered output. Throws OutputClosed when the reader has gone, and Error for any other failure.
// The destructor writes nothing: call finish.
class Output {
 public:
  Output(Fd fd, std::string name);
  // "-" is standard output. An existing file keeps its contents until there is something to write,
  // so a run that fails early loses nothing.
  static Output open(const std::string& path);

  const Fd& fd() const { return fd_; }
  bool is_terminal() const { return is_terminal_; }
  bool is_untouched() const { return next_ == nullptr; }

  // Room for `size` bytes. Fill some of it, then pass the end of that to commit.
  char* reserve(size_t size) {
    if (size > static_cast<size_t>(limit_ - next_)) make_room(size);
    return next_;
  }
  void commit(char* end) { next_ = end; }

  void write(Bytes bytes) { commit(std::copy(bytes.begin(), bytes.end(), reserve(bytes.size()))); }
  void put(char byte) {
    *reserve(1) = byte;
    ++next_;
  }
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }

  // Makes a regular file readable by its owner alone. Call it before writing process memory.
  void make_private();

  void flush();
  // Flushes, and empties an existing file even if nothing was written.
  void finish();

 private:
  // Mapped rather than allocated, as unmapping is safe while a pipe still holds the pages.
  struct Buffer {
    std::shared_ptr<char> start;
    size_t size = 0;

    static Buffer of_size(size_t size);
  };

  void make_room(size_t size);

  Fd fd_;
  std::string name_;
  bool is_terminal_;
  bool holds_old_contents_ = false;
  Buffer buffer_;
  Buffer previous_;
  char* pending_ = nullptr;  // what lies before it was lent to a pipe
  char* next_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace perfpipe::io
