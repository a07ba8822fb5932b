#pragma once

#include <utility>

#include "base/file_watch.h"

namespace perfpipe::io {

// A whole regular file, mapped read-only. It outlives the descriptor. What is appended later is not
// part of it.
class MappedFile {
 public:
  // The kernel maps this much at each fault.
  static constexpr u64 kFaultAround = u64{64} << 10;

  MappedFile() = default;
  explicit MappedFile(const Fd& file);
  MappedFile(MappedFile&& other) noexcept
      : watch_(std::move(other.watch_)), bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile other) noexcept {
    std::swap(watch_, other.watch_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  Bytes bytes() const { return bytes_; }
  // After either of these, the bytes may be zeros or another file's. See FileWatch for their costs.
  bool was_cut() const { return watch_.was_cut(bytes_); }
  bool has_changed() const { return watch_.has_changed(bytes_); }

  // Takes a part out of resident memory. It stays readable, at the price of a page fault.
  void evict(u64 offset, u64 size) const;
  // Takes the page faults of a part now.
  void populate(u64 offset, u64 size) const;

 private:
  FileWatch watch_;
  Bytes bytes_;
};

}  // namespace perfpipe::io
