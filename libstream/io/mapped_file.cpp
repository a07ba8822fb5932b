#include "io/mapped_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/pages.h"

namespace perfpipe::io {

MappedFile::MappedFile(const Fd& file) : watch_(file, FileWatch::Growth::kIsAllowed) {
  const size_t size = watch_.status().st_size;
  if (size == 0) return;
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot map {} bytes", size);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::populate(u64 offset, u64 size) const {
  const u64 end = std::min<u64>(offset + size, bytes_.size());
  for (; offset < end; offset += kFaultAround) {
    [[maybe_unused]] const volatile char byte = bytes_[offset];
  }
}

void MappedFile::evict(u64 offset, u64 size) const {
  if (offset < bytes_.size()) evict_pages(bytes_.substr(offset, size));
}

}  // namespace perfpipe::io
