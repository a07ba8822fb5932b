#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace perfpipe {

u64 hash_bytes(Bytes bytes, u64 seed) {
  return XXH3_64bits(bytes.data(), bytes.size()) ^ (seed * 0x9e3779b97f4a7c15);
}

Fingerprint Fingerprint::of(Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace perfpipe
