#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "code/jit/jitdump_format.h"

namespace perfpipe::agent {

// The body of a record.
class Fields {
 public:
  template <class T>
  Fields& add(T number) {
    return add_bytes(bytes_of(&number));
  }
  Fields& add_string(std::string_view text) { return add_bytes(text).add('\0'); }
  Fields& add_bytes(Bytes bytes) {
    bytes_ += bytes;
    return *this;
  }
  Bytes bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// A jitdump with no buffer, so that it is never behind. Any thread may write to it.
class DumpWriter {
 public:
  // The result is null, with errno set, if the file cannot be made there.
  static std::unique_ptr<DumpWriter> create(const std::string& folder);
  explicit DumpWriter(int fd) : fd_(fd) {}

  // `lines` and `inlines` are the bodies of those records, or empty.
  void load(std::string_view name, Bytes code, Bytes lines = {}, Bytes inlines = {});
  void unload(const void* code);

 private:
  void write(Bytes records);

  std::mutex mutex_;
  int fd_;
  u64 load_count_ = 0;
};

}  // namespace perfpipe::agent
