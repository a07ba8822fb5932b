#pragma once

#include <memory>

#include "base/fd.h"

namespace perfpipe {

// Tells whether a regular file still holds what it held when the watch began. A mapping shows
// whatever is written to its file later, so its reader has to ask.
//
// Once a watch exists, reading a mapped page that its file no longer has gives zeros, not SIGBUS.
class FileWatch {
 public:
  // A recording may still be being written, which spoils nothing that it held before.
  enum class Growth : u8 { kIsChange, kIsAllowed };

  // This one watches nothing, and so sees no change.
  FileWatch() = default;
  FileWatch(const Fd& file, Growth growth);

  // As the file was when the watch began.
  const struct stat& status() const { return status_; }

  // Whether it has been truncated, which is how cp and the shell begin to overwrite. This costs one
  // load, and stays true even if the file has grown back.
  bool was_cut() const { return canary_ && *canary_ != kCanary; }
  // Whether it has changed in any way, or a page of `mapping` could not be read. This costs a
  // system call.
  bool has_changed(Bytes mapping = {}) const;

 private:
  static constexpr u64 kCanary = 0xd1b54a32d192ed03;

  struct Unmap {
    void operator()(volatile u64* page) const;
  };

  Fd file_;
  Growth growth_ = Growth::kIsChange;
  struct stat status_ {};
  std::unique_ptr<volatile u64, Unmap> canary_;
};

// Whether the two are of one size and were last written at the same moment, as a file and its
// unchanged self or faithful copy are.
bool is_same_version(const struct stat& a, const struct stat& b);

}  // namespace perfpipe
