#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace perfpipe {

void evict_pages(Bytes mapped) {
  if (mapped.empty()) return;
  const size_t before = reinterpret_cast<uintptr_t>(mapped.data()) % getpagesize();
  madvise(const_cast<char*>(mapped.data()) - before, before + mapped.size(), MADV_DONTNEED);
}

}  // namespace perfpipe
