// This decides what leaves the store when it is full.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/hash.h"

namespace perfpipe::objects {

// A copy's name with this suffix is a symbolic link to the file that it was made from.
inline constexpr std::string_view kSourceSuffix = ".source";

// What it costs to lose an entry. The cheapest go first, and among equals the least recently used.
enum class Worth : u8 {
  kSpareCopy,  // the file is still at its path
  kOnlyCopy,   // the same source may build it again
  kListing,    // nothing brings back the names of generated code, or which version ran when
};

u64 size_on_disk(u64 size);

struct Newcomer {
  u64 size;
  Worth worth;
};

// This removes entries until the newcomer fits, and returns how much of `capacity` is then used.
// If it cannot fit, nothing is removed. Entries that are `in_use` yield only to greater worth, and
// listings yield to copies only beyond half of the capacity.
std::optional<u64> evict_for(Newcomer newcomer, const std::string& folder, u64 capacity,
                             const HashSet<std::string>& in_use);

}  // namespace perfpipe::objects
