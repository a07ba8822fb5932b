#pragma once

#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <string>

#include "base/types.h"

namespace perfpipe {

u64 hash_bytes(Bytes bytes, u64 seed = 0);

// Spreads a word over all bits. No two words give the same.
inline u64 scrambled(u64 word) { return std::rotl(word * 0x9e3779b97f4a7c15, 32); }

// A hash wide enough to stand for its bytes: among a billion, the odds that any two different ones
// share it are 1 in 10^21. So a table need not fetch and compare them.
struct Fingerprint {
  u64 low;
  u64 high;

  static Fingerprint of(Bytes bytes);
  bool operator==(const Fingerprint&) const = default;

  struct Hash {
    using is_avalanching = void;
    size_t operator()(const Fingerprint& print) const { return print.low ^ print.high; }
  };
};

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
