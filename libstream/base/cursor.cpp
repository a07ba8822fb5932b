#include "base/cursor.h"

#include "base/error.h"

namespace perfpipe {

void Cursor::throw_overrun(u64 count, size_t size, const char* field) const {
  const std::string need =
      size == 1 ? fmt::format("{}", count) : fmt::format("{} x {}", count, size);
  throw Malformed(offset(), "{} needs {} bytes, but {} remain", field, need, rest_.size());
}

}  // namespace perfpipe
