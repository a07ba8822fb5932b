#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <string>

#include "base/types.h"

namespace perfpipe {

u64 hash_bytes(Bytes bytes, u64 seed = 0);

struct BytesHash {
  using is_transparent = void;
  using is_avalanching = void;
  size_t operator()(Bytes bytes) const { return hash_bytes(bytes); }
};

// Open addressing: an insertion moves the elements.
template <class Key, class Mapped, class Hash = boost::hash<Key>>
using HashMap = boost::unordered_flat_map<Key, Mapped, Hash>;
template <class Key, class Hash = boost::hash<Key>>
using HashSet = boost::unordered_flat_set<Key, Hash>;

// Owns its keys, and is searched with a view.
template <class Mapped>
using StringMap = boost::unordered_flat_map<std::string, Mapped, BytesHash, std::equal_to<>>;

}  // namespace perfpipe
