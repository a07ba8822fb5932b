#include "base/hash.h"

#include <xxhash.h>

namespace perfpipe {

u64 hash_bytes(Bytes bytes, u64 seed) {
  return XXH3_64bits(bytes.data(), bytes.size()) ^ (seed * 0x9e3779b97f4a7c15);
}

}  // namespace perfpipe
