#pragma once

#include <atomic>
#include <memory>
#include <string>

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
  // A watch holds a descriptor, unless it is given the file's path to look at instead.
  FileWatch(const Fd& file, Growth growth, std::string path = {});

  // As the file was when the watch began.
  const struct stat& status() const { return status_; }

  // Whether it has been truncated, which is how cp and the shell begin to overwrite, or a page of
  // `mapping` could not be read. This costs two loads, and stays true if the file grows back.
  bool was_cut(Bytes mapping = {}) const {
    std::atomic_thread_fence(std::memory_order_acquire);  // The answer covers all earlier reads.
    return canary_ &&
           (*unreadable_page_ - reinterpret_cast<uintptr_t>(mapping.data()) < mapping.size() ||
            *canary_ != kCanary);
  }
  // Whether it has changed in any way. This costs a system call.
  bool has_changed(Bytes mapping = {}) const;
  // The same for those who ask often. The system call is made once in a tick of the kernel's clock.
  bool poll(Bytes mapping = {});

 private:
  static constexpr u64 kCanary = 0xd1b54a32d192ed03;

  struct Unmap {
    void operator()(volatile u64* page) const;
  };

  Fd file_;
  std::string path_;
  Growth growth_ = Growth::kIsChange;
  struct stat status_ {};
  std::unique_ptr<volatile u64, Unmap> canary_;
  const std::atomic<uintptr_t>* unreadable_page_ = nullptr;
  u64 polled_at_ = 0;
  bool had_changed_ = false;
};

// Whether the two are of one size and were last written at the same moment, as a file and its
// unchanged self or faithful copy are.
bool is_same_version(const struct stat& a, const struct stat& b);

}  // namespace perfpipe
