#include "base/file_watch.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/clock.h"

namespace perfpipe {
namespace {

// A signal handler has no other way to report.
std::atomic<uintptr_t>& latest_unreadable_page() {
  static constinit std::atomic<uintptr_t> page = 0;
  return page;
}

void fill_page_with_zeros(int signal, siginfo_t* fault, void* /*context*/) {
  const uintptr_t size = getpagesize();
  const uintptr_t page = reinterpret_cast<uintptr_t>(fault->si_addr) / size * size;
  if (fault->si_code == BUS_ADRERR &&
      mmap(reinterpret_cast<void*>(page), size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
    latest_unreadable_page() = page;
    return;
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

FileWatch::FileWatch(const Fd& file, Growth growth, std::string path)
    : file_(path.empty() ? fcntl(file.get(), F_DUPFD_CLOEXEC, 3) : -1),
      path_(std::move(path)),
      growth_(growth),
      status_(file.status()),
      unreadable_page_(&latest_unreadable_page()) {
  struct sigaction action {};
  action.sa_sigaction = fill_page_with_zeros;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);

  // Truncation takes away even a private copy of a page, and does so before the file's own pages.
  // So a word written over the last page lasts exactly as long as the file stays whole.
  if (status_.st_size == 0) return;
  const off_t last_page = (status_.st_size - 1) / getpagesize() * getpagesize();
  void* page =
      mmap(nullptr, sizeof kCanary, PROT_READ | PROT_WRITE, MAP_PRIVATE, file.get(), last_page);
  if (page == MAP_FAILED) return;
  canary_.reset(static_cast<u64*>(page));
  *canary_ = kCanary;
}

void FileWatch::Unmap::operator()(volatile u64* page) const {
  munmap(const_cast<u64*>(page), sizeof kCanary);
}

bool FileWatch::has_changed(Bytes mapping) const {
  if (was_cut(mapping)) return true;
  struct stat now {};
  const int result = file_ ? fstat(file_.get(), &now) : stat(path_.c_str(), &now);
  // A file that has lost its path to another keeps its contents.
  if (result != 0 || now.st_dev != status_.st_dev || now.st_ino != status_.st_ino) return false;
  const bool has_grown = growth_ == Growth::kIsAllowed && now.st_size > status_.st_size;
  return !has_grown && !is_same_version(now, status_);
}

bool FileWatch::poll(Bytes mapping) {
  const u64 tick = now(CLOCK_MONOTONIC_COARSE);
  const bool is_due = std::exchange(polled_at_, tick) != tick;
  had_changed_ = had_changed_ || (is_due ? has_changed(mapping) : was_cut(mapping));
  return had_changed_;
}

bool is_same_version(const struct stat& a, const struct stat& b) {
  return a.st_size == b.st_size && nanoseconds(a.st_mtim) == nanoseconds(b.st_mtim);
}

}  // namespace perfpipe
